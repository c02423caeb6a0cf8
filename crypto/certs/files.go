package certs

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/internal/input"
)

// These names are a stored format: folders that exist must go on loading.
const (
	caFile      = "ca.pem"
	caKeyFile   = "ca-key.pem"
	crlFile     = "crl.pem"
	issuedDir   = "issued"
	keyFile     = "key.pem"
	requestFile = "request.pem"
	certFile    = "cert.pem"
)

// The PEM labels of RFC 7468.
const (
	certLabel    = "CERTIFICATE"
	crlLabel     = "X509 CRL"
	keyLabel     = "PRIVATE KEY"
	requestLabel = "CERTIFICATE REQUEST"
)

// A file is one PEM block and where it belongs.
type file struct {
	path, label string
	der         []byte
}

func (f file) text() []byte { return pem.EncodeToMemory(&pem.Block{Type: f.label, Bytes: f.der}) }

// create writes the files in order, or none of them if one is already there.
func create(files ...file) error {
	for _, f := range files {
		if _, err := os.Lstat(f.path); err == nil {
			return input.Errorf("%q already exists and is never overwritten; choose another folder", f.path)
		}
	}
	for _, f := range files {
		if err := f.create(); err != nil {
			return input.Errorf("cannot write %q: %w", f.path, err)
		}
	}
	return nil
}

// create links a finished file into place: unlike a rename, a link never replaces.
func (f file) create() error {
	dir := filepath.Dir(f.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".pending-") // owner-only from the start
	if err != nil {
		return err
	}
	_, err = temp.Write(f.text())
	if err == nil && f.label != keyLabel {
		err = temp.Chmod(0o644)
	}
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Link(temp.Name(), f.path)
	}
	return errors.Join(err, os.Remove(temp.Name()))
}

// read parses the PEM file at path. The remedy tells the user how to get a good one.
func read[T any](path, label string, parse func(der []byte) (T, error), remedy string) (T, error) {
	var none T
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return none, input.Errorf("%q is missing; %s", path, remedy)
	} else if err != nil {
		return none, input.Errorf("%w; %s", err, remedy)
	}
	block, rest := pem.Decode(text)
	// A second block would be ignored, and it may be the newer revocation list.
	if second, _ := pem.Decode(rest); block == nil || block.Type != label || second != nil {
		return none, input.Errorf("%q must hold exactly one PEM block, of type %s; %s", path, label, remedy)
	}
	value, err := parse(block.Bytes)
	if err != nil {
		return none, input.Errorf("%q: %w; %s", path, err, remedy)
	}
	return value, nil
}

// readKey reads the private key that belongs to cert.
func readKey(path string, cert *x509.Certificate, remedy string) (ed25519.PrivateKey, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		return nil, input.Errorf("%q is open to other users (mode %o); run chmod 600 on it", path, info.Mode().Perm())
	}
	return read(path, keyLabel, func(der []byte) (ed25519.PrivateKey, error) {
		parsed, err := x509.ParsePKCS8PrivateKey(der)
		if err != nil {
			return nil, err
		}
		key, ok := parsed.(ed25519.PrivateKey)
		if !ok {
			return nil, errNotEd25519
		}
		if !key.Public().(ed25519.PublicKey).Equal(cert.PublicKey) {
			return nil, errors.New("the certificate beside it is for another key")
		}
		return key, nil
	}, remedy)
}

// readTrust reads the CA's certificate and the revocation list that it signed.
func readTrust(dir, remedy string) (trust, error) {
	ca, err := read(filepath.Join(dir, caFile), certLabel, x509.ParseCertificate, remedy)
	if err != nil {
		return trust{}, err
	}
	crl, err := read(filepath.Join(dir, crlFile), crlLabel, func(der []byte) (*x509.RevocationList, error) {
		crl, err := x509.ParseRevocationList(der)
		if err != nil {
			return nil, err
		}
		if crl.CheckSignatureFrom(ca) != nil || crl.Number == nil {
			return nil, errors.New("this is not a revocation list signed by the CA in " + caFile)
		}
		return crl, nil
	}, remedy)
	return trust{ca, crl}, err
}
