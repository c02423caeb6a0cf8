package union

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/crypto/union/internal/bloom"
	"github.com/fedpriv/fedpriv/crypto/union/internal/ckksor"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// CKKS unites the edges of up to eight silos under homomorphic encryption. Each
// silo encrypts a Bloom filter of its edges under a key that all of them share.
// The server computes the filters' OR, the silos help it to decrypt that, and
// it lists the edges. A silo sends about 9 KB for each edge of the capacity if
// there are three or four silos, and 12 KB if there are more.
//
// A union within the capacity always fits and loses no edge, and the chance
// that it gains any is at most 2⁻⁴⁰. A larger one always gives [ErrCapacity].
//
// A server that follows the protocol learns the united filter, which depends on
// the union alone, even when it does not fit. This assumes that ring-LWE is
// hard, also with a relinearisation key published, and holds up to the
// statistical distance that [CKKS.Distance] gives. Silos that show the server
// all they know add only their own edges to that. The silos learn nothing.
//
// Nothing holds against a server that deviates. A silo cannot tell the true
// product from another ciphertext, or the true public key from another key. So
// such a server can decrypt any one silo's filter, or extract the run's secret
// key and decrypt them all, unnoticed. To check it, each silo would have to
// fetch every ciphertext and repeat all the server's work. [Masked] does not
// rely on the server in this way. A silo that deviates can add edges or remove
// them.
type CKKS struct{}

// maxFilterWords bounds a filter to 512 MiB.
const maxFilterWords = 1 << 26

// Silo returns one silo's side, which makes keys of its own for this one run.
func (c CKKS) Silo(p Params, session *securesum.Session, edges []graph.Edge) (rounds.Responder, error) {
	layout, or, err := c.plan(p)
	if err != nil {
		return nil, err
	}
	if err := p.ValidateSilo(session, edges); err != nil {
		return nil, err
	}
	return ckksor.NewSilo(or, layout.Filter(edges))
}

// Unite is the server's side.
func (c CKKS) Unite(p Params, exchange rounds.Exchange) ([]graph.Edge, error) {
	layout, or, err := c.plan(p)
	if err != nil {
		return nil, err
	}
	filter, err := ckksor.Or(or, exchange)
	if err != nil {
		return nil, fmt.Errorf("the CKKS union: %w", err)
	}
	edges, fits := layout.Edges(filter)
	if !fits {
		return nil, ErrCapacity
	}
	if !slices.Equal(filter, layout.Filter(edges)) {
		return nil, errors.New("the CKKS union: a silo sent a filter that is not one of edges")
	}
	return edges, nil
}

// Distance bounds the statistical distance, summed over a whole run, between
// the values that the server decrypts and values that depend on the union
// alone. With 43,234 entities and four times that capacity it is 2⁻³⁴ for three
// silos and 2⁻³² for eight, and it grows in step with the capacity. It rests on
// the usual average-case estimate of CKKS's error.
func (c CKKS) Distance(p Params) (float64, error) {
	_, or, err := c.plan(p)
	if err != nil {
		return 0, err
	}
	return ckksor.Distance(or), nil
}

// plan checks p and derives the shapes of the filter and of its OR.
func (CKKS) plan(p Params) (layout bloom.Layout, or ckksor.Params, err error) {
	if err := p.Validate(); err != nil {
		return layout, or, err
	}
	if p.Silos > ckksor.MaxSilos {
		return layout, or, input.Errorf("the CKKS union takes at most %d silos, not %d; use the masked union", ckksor.MaxSilos, p.Silos)
	}
	layout = bloom.NewLayout(p.Entities, p.Capacity)
	if layout.Words() > maxFilterWords {
		return layout, or, input.Errorf("%d entities and a capacity of %d are too many for the CKKS union; use the masked union", p.Entities, p.Capacity)
	}
	meaning := fmt.Sprintf("up to %d edges among %d entities", p.Capacity, p.Entities)
	return layout, ckksor.Params{Silos: p.Silos, Words: layout.Words(), Meaning: meaning}, nil
}
