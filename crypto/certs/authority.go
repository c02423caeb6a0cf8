package certs

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"slices"
	"time"

	"github.com/fedpriv/fedpriv/internal/input"
)

// clockSkew backdates certificates, so that a slow clock accepts a new one.
const clockSkew = time.Hour

// An authority is a CA in memory.
type authority struct {
	trust
	key ed25519.PrivateKey
}

func newAuthority(lifetime time.Duration) (*authority, error) {
	template, err := newTemplate(pkix.Name{CommonName: "fedpriv CA"}, lifetime)
	if err != nil {
		return nil, err
	}
	template.IsCA, template.MaxPathLenZero = true, true
	template.KeyUsage = x509.KeyUsageCertSign | x509.KeyUsageCRLSign
	public, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	a := &authority{trust{ca: template}, key} // its own parent
	if a.ca, err = a.certify(template, public); err != nil {
		return nil, err
	}
	return a, a.publish(big.NewInt(1), nil)
}

func newTemplate(subject pkix.Name, lifetime time.Duration) (*x509.Certificate, error) {
	if lifetime <= 0 {
		return nil, input.Errorf("the lifetime is %v; set it above zero", lifetime)
	}
	now := time.Now()
	// Package x509 draws the serial number at random.
	return &x509.Certificate{Subject: subject, NotBefore: now.Add(-clockSkew), NotAfter: now.Add(lifetime), BasicConstraintsValid: true}, nil
}

func (a *authority) issue(id Identity, key ed25519.PublicKey, lifetime time.Duration) (*x509.Certificate, error) {
	if err := id.Validate(); err != nil {
		return nil, err
	}
	template, err := newTemplate(pkix.Name{CommonName: id.Name, OrganizationalUnit: []string{string(id.Role)}}, lifetime)
	if err != nil {
		return nil, err
	}
	if template.NotAfter.After(a.ca.NotAfter) {
		return nil, input.Errorf("a lifetime of %v outlasts the CA, which ends at %s; shorten it or make a new CA",
			lifetime, a.ca.NotAfter.Format(time.RFC3339))
	}
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.ExtKeyUsage = []x509.ExtKeyUsage{roles[id.Role].usage}
	return a.certify(template, key)
}

func (a *authority) certify(template *x509.Certificate, key ed25519.PublicKey) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, a.ca, key, a.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

func (a *authority) revoke(certs ...*x509.Certificate) error {
	entries := slices.Clone(a.crl.RevokedCertificateEntries)
	for _, cert := range certs {
		entries = append(entries, x509.RevocationListEntry{SerialNumber: cert.SerialNumber, RevocationTime: time.Now()})
	}
	return a.publish(new(big.Int).Add(a.crl.Number, big.NewInt(1)), entries)
}

// publish signs a revocation list. It lasts as long as the CA, because lists
// travel by hand and a federation should not halt for want of a fresh one.
func (a *authority) publish(number *big.Int, entries []x509.RevocationListEntry) error {
	template := &x509.RevocationList{Number: number, RevokedCertificateEntries: entries, ThisUpdate: time.Now(), NextUpdate: a.ca.NotAfter}
	der, err := x509.CreateRevocationList(rand.Reader, template, a.ca, a.key)
	if err != nil {
		return err
	}
	a.crl, err = x509.ParseRevocationList(der)
	return err
}
