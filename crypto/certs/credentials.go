package certs

import (
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Credentials are one party's key and certificate, with the CA that it trusts.
// They are safe for concurrent use.
type Credentials struct {
	trust
	identity Identity
	cert     *x509.Certificate
	key      ed25519.PrivateKey
}

// Identity returns the role and name that the party is certified for.
func (c *Credentials) Identity() Identity { return c.identity }

// Format prints the identity alone, which keeps the key out of logs.
func (c Credentials) Format(f fmt.State, _ rune) { fmt.Fprint(f, "credentials of ", c.identity) }

// trust is the public half of a CA: all that it takes to judge a certificate.
type trust struct {
	ca  *x509.Certificate
	crl *x509.RevocationList
}

// identify returns whose certificate this is, if the CA vouches for it now.
func (t trust) identify(cert *x509.Certificate) (Identity, error) {
	roots := x509.NewCertPool()
	roots.AddCert(t.ca)
	// Any usage passes here, so that expect can report a wrong role as one.
	_, err := cert.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}})
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return Identity{}, outOfDate(cert)
	}
	if err != nil {
		return Identity{}, fmt.Errorf("the certificate of %q is not from this federation's CA; check that both parties have the same %s: %w",
			cert.Subject.CommonName, caFile, err)
	}
	id, err := identityOf(cert)
	if err != nil {
		return Identity{}, err
	}
	if t.revoked(cert) {
		return Identity{}, fmt.Errorf("the certificate of %s was revoked; its holder must make a new request and have it signed", id)
	}
	return id, nil
}

// expect checks that the CA vouches for cert as want. An empty name matches any.
func (t trust) expect(cert *x509.Certificate, want Identity) error {
	id, err := t.identify(cert)
	switch {
	case err != nil:
		return err
	case id.Role != want.Role:
		return fmt.Errorf("wrong role: a %s was expected, but the certificate is that of %s; start that party with a %[1]s's folder", want.Role, id)
	case want.Name != "" && id.Name != want.Name:
		return fmt.Errorf("wrong name: %s was expected, but the certificate is that of %s; check the name that you expect, which is the certified name and not an address", want, id)
	}
	return nil
}

func (t trust) revoked(cert *x509.Certificate) bool {
	return slices.ContainsFunc(t.crl.RevokedCertificateEntries, func(entry x509.RevocationListEntry) bool {
		return entry.SerialNumber.Cmp(cert.SerialNumber) == 0
	})
}

func outOfDate(cert *x509.Certificate) error {
	if time.Now().Before(cert.NotBefore) {
		return fmt.Errorf("the certificate of %q is not valid until %s; check the clocks here and at the CA",
			cert.Subject.CommonName, cert.NotBefore.Format(time.RFC3339))
	}
	return fmt.Errorf("the certificate of %q expired at %s; ask the CA's operator to sign a new one",
		cert.Subject.CommonName, cert.NotAfter.Format(time.RFC3339))
}
