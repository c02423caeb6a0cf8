package attacks

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/kge/graph"
)

func init() { register(Attack{Name: "peers", Knowledge: Triples, Presence: peers}) }

// peers learns what sets the entities of the known triples apart from the rest.
// Unlike presence, it can pick one silo's entities out of a sum of several.
func peers(e *Evidence, known []graph.Triple) func(int32) float32 {
	const typeAxes, enough = 12, 8000
	random := rand.New(rand.NewPCG(9, 1))
	white, blind := e.whitened(), presence(e, nil)
	// A sampled search tells nothing of the neighbours of most known entities.
	searched := bit(!e.Sampled())
	describe := func(features []float32, entity int32) []float32 {
		features = append(features, searched*blind(entity))
		for _, trait := range e.traits() {
			features = append(features, trait[entity])
		}
		return append(features, white.Row(int(entity))[:min(typeAxes, white.Cols)]...)
	}
	// Most entities that look like the known ones are present too, so the odds stay low; but they rank well.
	c := fitPairwise(tabulate(2*min(enough, 4*len(known)), func(features []float32, i int) []float32 {
		if t := known[random.IntN(len(known))]; i%2 == 0 {
			return describe(features, [...]int32{t.Head, t.Tail}[random.IntN(2)])
		}
		return describe(features, random.Int32N(int32(white.Rows)))
	}), random)
	return func(entity int32) float32 { return c.scores(oneRow(describe(nil, entity)))[0] }
}
