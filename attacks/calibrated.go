package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func init() { register(Attack{Name: "calibrated", Knowledge: None, Membership: calibrated}) }

// calibrated compares a pair with the relation taken out. Whitening does that
// for a translation, and corrects for hubs too. A product has to be undone by
// the recovered relation that fits best; moduli add a little that needs none.
func calibrated(e *Evidence, _ []graph.Triple) func(Pair) float32 {
	if !e.geometry.multiplies {
		white := e.whitened.rows()
		return func(p Pair) float32 { return dot(white, p) }
	}
	r := e.relations()
	squares := r.centres.Clone()
	kernel.Mul(squares.Data, squares.Data, squares.Data)
	return func(p Pair) float32 {
		link := r.geometry.links(r.rows, []Pair{p}).Data
		fits, variances := make([]float32, len(r.all)), make([]float32, len(r.all))
		kernel.Dots(fits, link, r.centres.Data, r.all)
		// A fit counts in standard deviations of what random signs would give.
		// Otherwise rows that rest on a few coordinates fit anything by chance.
		kernel.Mul(link, link, link)
		kernel.Dots(variances, link, squares.Data, r.all)
		for i, variance := range variances {
			fits[i] /= learn.Sqrt(variance + tiny)
		}
		return slices.Max(fits) + dot(r.content, p)
	}
}
