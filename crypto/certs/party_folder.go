package certs

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"path/filepath"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Request starts a party's folder with a new key.pem, which never leaves it,
// and a request.pem to send to the CA's operator. The request holds only the
// public key and a proof that its maker has the private one.
func Request(dir string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	if err != nil {
		return err
	}
	return create(
		file{filepath.Join(dir, keyFile), keyLabel, private},
		file{filepath.Join(dir, requestFile), requestLabel, request},
	)
}

// Load reads a party's folder, and refuses one that its peers would refuse.
func Load(dir string) (*Credentials, error) {
	const remedy = "copy it from the files that the CA's operator made on signing this folder's request"
	certPath := filepath.Join(dir, certFile)
	cert, err := read(certPath, certLabel, x509.ParseCertificate, remedy)
	if err != nil {
		return nil, err
	}
	t, err := readTrust(dir, remedy)
	if err != nil {
		return nil, err
	}
	id, err := t.identify(cert)
	if err != nil {
		return nil, input.Errorf("%q: %w", certPath, err)
	}
	key, err := readKey(filepath.Join(dir, keyFile), cert, "use the folder in which the request was made")
	if err != nil {
		return nil, err
	}
	return &Credentials{t, id, cert, key}, nil
}
