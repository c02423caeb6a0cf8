package attacks

import "github.com/fedpriv/fedpriv/kge/graph"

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
	return func(p Pair) float32 {
		cosine, _ := r.newReader().align(p, make([]float32, kinds))
		return cosine + dot(r.content, p)/4
	}
}
