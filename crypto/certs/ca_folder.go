package certs

import (
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Init makes a CA in dir. No certificate that it signs can outlast its lifetime.
func Init(dir string, lifetime time.Duration) error {
	a, err := newAuthority(lifetime)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(a.key)
	if err != nil {
		return err
	}
	return create(
		file{filepath.Join(dir, caKeyFile), keyLabel, private},
		file{filepath.Join(dir, caFile), certLabel, a.ca.Raw},
		file{filepath.Join(dir, crlFile), crlLabel, a.crl.Raw},
	)
}

// Sign certifies the key in a request as id, ignoring whatever else the request
// asks for. It writes to outDir the three public files that complete the
// requester's folder. The caller must know who really sent the request.
func Sign(caDir, requestPath, outDir string, id Identity, lifetime time.Duration) error {
	a, issued, err := readAuthority(caDir)
	if err != nil {
		return err
	}
	key, err := read(requestPath, requestLabel, parseRequest, "ask the party for the "+requestFile+" in its folder")
	if err != nil {
		return err
	}
	for _, old := range issued {
		if key.Equal(old.PublicKey) && a.revoked(old) {
			return input.Errorf("the key in %q was revoked; ask the party to make a new request in a new folder", requestPath)
		}
	}
	cert, err := a.issue(id, key, lifetime)
	if err != nil {
		return err
	}
	record := fmt.Sprintf("%s-%s-%x.pem", id.Role, id.Name, cert.SerialNumber)
	return create(
		file{filepath.Join(caDir, issuedDir, record), certLabel, cert.Raw}, // first, so that every certificate can be revoked
		file{filepath.Join(outDir, caFile), certLabel, a.ca.Raw},
		file{filepath.Join(outDir, crlFile), crlLabel, a.crl.Raw},
		file{filepath.Join(outDir, certFile), certLabel, cert.Raw},
	)
}

func parseRequest(der []byte) (ed25519.PublicKey, error) {
	request, err := x509.ParseCertificateRequest(der)
	if err != nil {
		return nil, err
	}
	key, ok := request.PublicKey.(ed25519.PublicKey)
	if !ok {
		return nil, errNotEd25519
	}
	return key, request.CheckSignature()
}

// Revoke adds every certificate so far signed for id to the CA's crl.pem, the
// one file that is ever replaced. A party goes on accepting them until it has
// copied that file into its folder and loaded the folder again.
func Revoke(caDir string, id Identity) (err error) {
	if err := id.Validate(); err != nil {
		return err
	}
	// Of two revocations at once, the later would otherwise undo the earlier.
	lock := filepath.Join(caDir, crlFile+".lock")
	if err := os.Mkdir(lock, 0o700); errors.Is(err, fs.ErrExist) {
		return input.Errorf("another revocation is under way; if none is, remove %q", lock)
	} else if err != nil {
		return input.Errorf("%w; %s", err, caRemedy)
	}
	defer func() { err = errors.Join(err, os.Remove(lock)) }()

	a, issued, err := readAuthority(caDir)
	if err != nil {
		return err
	}
	var held []*x509.Certificate
	for _, cert := range issued {
		if holder, err := identityOf(cert); err == nil && holder == id && !a.revoked(cert) {
			held = append(held, cert)
		}
	}
	if len(held) == 0 {
		return input.Errorf("%s has no certificate left to revoke; %q holds those that this CA signed", id, filepath.Join(caDir, issuedDir))
	}
	if err := a.revoke(held...); err != nil {
		return err
	}
	list := file{filepath.Join(caDir, crlFile), crlLabel, a.crl.Raw}
	return renameio.WriteFile(list.path, list.text(), 0o644)
}

const caRemedy = "give the folder in which the CA was made, or restore it from a backup"

// readAuthority reads a CA and the certificates that it has signed.
func readAuthority(dir string) (*authority, []*x509.Certificate, error) {
	t, err := readTrust(dir, caRemedy)
	if err != nil {
		return nil, nil, err
	}
	key, err := readKey(filepath.Join(dir, caKeyFile), t.ca, caRemedy)
	if err != nil {
		return nil, nil, err
	}
	records, err := os.ReadDir(filepath.Join(dir, issuedDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	var issued []*x509.Certificate
	for _, record := range records {
		if filepath.Ext(record.Name()) != ".pem" {
			continue
		}
		cert, err := read(filepath.Join(dir, issuedDir, record.Name()), certLabel, x509.ParseCertificate, caRemedy)
		if err != nil {
			return nil, nil, err
		}
		issued = append(issued, cert)
	}
	return &authority{t, key}, issued, nil
}
