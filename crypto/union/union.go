// Package union gives the server the union of the silos' edges, but not which
// silos, or how many, held each. The union itself is the graph without its
// relations, and no protocol here hides it from the server.
//
// Start with [Masked]. Each silo calls [Protocol.Silo] and the server calls
// [Protocol.Unite].
package union

import (
	"errors"
	"fmt"
	"math"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Protocol is a way to unite edges. The sizes of its messages depend on the
// [Params] alone, never on a silo's edges.
type Protocol interface {
	// Silo returns one silo's side. The session's keys must have been agreed.
	Silo(p Params, session *securesum.Session, edges []graph.Edge) (rounds.Responder, error)
	// Unite is the server's side. It returns the distinct edges in order.
	Unite(p Params, exchange rounds.Exchange) ([]graph.Edge, error)
}

// ErrCapacity means that the union did not fit. Run the protocol again with a
// doubled capacity and new sessions, which tells the silos that it did not.
var ErrCapacity = errors.New("the union of the silos' edges does not fit its capacity")

// MaxCapacity bounds the memory that a server can make a silo spend.
const MaxCapacity = 1 << 26

// Params are the public sizes that all parties share.
type Params struct {
	Entities int
	Silos    int
	Capacity int // the most edges that the union may have
}

// Validate checks that each size is in range.
func (p Params) Validate() error {
	return errors.Join(
		input.Range("the number of entities", p.Entities, 1, math.MaxInt32),
		input.Range("the number of silos", p.Silos, 1, securesum.MaxSilos),
		input.Range("the union's capacity", p.Capacity, 1, MaxCapacity),
	)
}

// ValidateSilo checks p, and that the arguments of [Protocol.Silo] agree with it.
func (p Params) ValidateSilo(session *securesum.Session, edges []graph.Edge) error {
	if err := p.Validate(); err != nil {
		return err
	}
	if silos := len(session.Roster().Silos); silos != p.Silos {
		return fmt.Errorf("the union is for %d silos, but the session has %d", p.Silos, silos)
	}
	for _, edge := range edges {
		if !p.allows(edge) {
			// The server may be shown this error, so it does not name the edge.
			return fmt.Errorf("an edge does not join two of the %d entities", p.Entities)
		}
	}
	return nil
}

func (p Params) allows(edge graph.Edge) bool {
	a, b := edge.Ends()
	return 0 <= a && a < b && int(b) < p.Entities
}
