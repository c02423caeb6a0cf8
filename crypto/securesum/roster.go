package securesum

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/internal/input"
)

// MaxSilos is the most silos whose sum cannot overflow a [Format].
const MaxSilos = 64

// A Roster names a run and its silos, in order. A silo must check it against
// the peers that it expects: on a roster of one, its values go out unmasked.
type Roster struct {
	Run   string
	Silos []string
}

func (r Roster) validate() error {
	if err := input.Range("the number of silos", len(r.Silos), 1, MaxSilos); err != nil {
		return err
	}
	for i, name := range r.Silos {
		if err := (certs.Identity{Role: certs.Silo, Name: name}).Validate(); err != nil {
			return err
		}
		if slices.Contains(r.Silos[:i], name) {
			return input.Errorf("silo %q is on the roster twice; list each silo once", name)
		}
	}
	return nil
}

func (r Roster) clone() Roster { return Roster{r.Run, slices.Clone(r.Silos)} }

// digest differs for any two rosters, since each string follows its length.
func (r Roster) digest() []byte {
	hash := sha256.New()
	for _, part := range append([]string{r.Run}, r.Silos...) {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hash.Sum(nil)
}
