package certs

import (
	"crypto/x509"
	"fmt"
	"regexp"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A Role is the part that a certificate lets its holder play.
type Role string

// The roles.
const (
	Server Role = "server"
	Silo   Role = "silo"
)

var roles = map[Role]struct {
	usage       x509.ExtKeyUsage
	name        *regexp.Regexp
	punctuation string // what name allows, in words
}{
	Server: {x509.ExtKeyUsageServerAuth, regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`), "dots, hyphens and underscores"},
	Silo:   {x509.ExtKeyUsageClientAuth, regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`), "hyphens and underscores"},
}

// An Identity is what a certificate says of its holder.
type Identity struct {
	Role Role
	Name string
}

func (id Identity) String() string { return fmt.Sprintf("%s %q", id.Role, id.Name) }

// Validate checks that the identity can be certified. A valid name is safe as a file's name.
func (id Identity) Validate() error {
	if err := input.OneOf("the role", string(id.Role), string(Server), string(Silo)); err != nil {
		return err
	}
	if role := roles[id.Role]; !role.name.MatchString(id.Name) {
		return input.Errorf("%q cannot name a %s; use 1 to 64 ASCII letters, digits, %s, starting with a letter or digit",
			id.Name, id.Role, role.punctuation)
	}
	return nil
}

// identityOf reads a certificate's subject. It does not check who signed it.
func identityOf(cert *x509.Certificate) (Identity, error) {
	if units := cert.Subject.OrganizationalUnit; len(units) == 1 {
		if id := (Identity{Role(units[0]), cert.Subject.CommonName}); id.Validate() == nil {
			return id, nil
		}
	}
	return Identity{}, fmt.Errorf("the certificate of %q has no valid role and name; ask the CA's operator to sign a new one", cert.Subject)
}
