package certs

import (
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"
)

// Sign returns a signature on message, followed by the signer's certificate.
// It is good for the one purpose, a constant of at most 200 bytes.
func (c *Credentials) Sign(purpose string, message []byte) ([]byte, error) {
	signature, err := c.key.Sign(nil, message, forPurpose(purpose))
	if err != nil {
		return nil, err
	}
	return append(signature, c.cert.Raw...), nil
}

// Verify checks that the named silo, with a certificate that c's CA vouches for
// now, made signature by calling [Credentials.Sign] on purpose and message.
func (c *Credentials) Verify(silo, purpose string, message, signature []byte) error {
	signer := Identity{Silo, silo}
	if err := signer.Validate(); err != nil {
		return err
	}
	if len(signature) <= ed25519.SignatureSize {
		return fmt.Errorf("the signature of %s is cut short", signer)
	}
	cert, err := x509.ParseCertificate(signature[ed25519.SignatureSize:])
	if err != nil {
		return fmt.Errorf("the certificate of %s is malformed: %w", signer, err)
	}
	if err := c.expect(cert, signer); err != nil {
		return err
	}
	key, ok := cert.PublicKey.(ed25519.PublicKey)
	if !ok {
		return errNotEd25519
	}
	if ed25519.VerifyWithOptions(key, message, signature[:ed25519.SignatureSize], forPurpose(purpose)) != nil {
		return fmt.Errorf("%s did not sign this message", signer)
	}
	return nil
}

var errNotEd25519 = errors.New("the key is not an Ed25519 key")

// forPurpose selects Ed25519ctx (RFC 8032). TLS and X.509 sign with plain
// Ed25519, so no signature made for them passes here, nor the other way round.
func forPurpose(purpose string) *ed25519.Options {
	return &ed25519.Options{Context: "fedpriv " + purpose}
}
