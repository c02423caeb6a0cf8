package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

func init() { register(Attack{Name: "presence", Knowledge: None, Presence: presence}) }

// presence tells the entities that a silo has triples of from the rest of the
// vocabulary. Those have only been pushed away from others: they have no
// partner, hardly any type, and coordinates of even size.
func presence(e *Evidence, _ []graph.Triple) func(int32) float32 {
	describe, judge := e.inquiry().portraits(), e.geometry.bench().presence
	return func(entity int32) float32 { return judge.scores(oneRow(describe(nil, entity)))[0] }
}

// portraits returns a function that appends an entity's features.
func (q *inquiry) portraits() func(features []float32, entity int32) []float32 {
	traits := q.traits()
	return func(features []float32, entity int32) []float32 {
		best := scoreAt(q.best[entity], 0)
		features = append(q.near.surroundings(q.near.conditions(features), entity), best/q.typical, q.near.surprise(best),
			q.near.surprise(scoreAt(q.near.matches[entity], 0)), q.outward[entity],
			log(0.01+q.standing.ties[entity].degree), scoreAt(q.standing.partners[entity], 0))
		for _, trait := range traits {
			features = append(features, trait[entity])
		}
		return features
	}
}

// findTraits returns, by trait and entity, how unevenly a row is spread over its
// coordinates, and how far it lies from the lonely rows in bands of principal axes.
func (e *Evidence) findTraits() [][]float32 {
	bands := [...]int{0, 1, 2, 4, 8, 16, 32, 96}
	white := e.whitened()
	sample := e.Sample()
	lonely := rank(sample, func(i int) float32 { return -scoreAt(e.neighbourhood().matches[sample[i]], 0) })
	lonely = learn.Thin(lonely[:(len(lonely)+3)/4], 4096)
	middle := mean(white.Gather(lonely))

	traits := matrix.New(len(bands), white.Rows)
	parallel.Chunks(white.Rows, 1024, func(lo, hi int) {
		gap, sizes := make([]float32, white.Cols), make([]float32, e.geometry.coordinates(white.Cols))
		for entity := lo; entity < hi; entity++ {
			e.geometry.sizes(sizes, e.Rows.Row(entity))
			kernel.Mul(sizes, sizes, sizes)
			traits.Row(0)[entity] = log(tiny + length(sizes))
			kernel.Combine(gap, 1, white.Row(entity), -1, middle)
			for band := 1; band < len(bands); band++ {
				traits.Row(band)[entity] = length(gap[min(bands[band-1], len(gap)):min(bands[band], len(gap))])
			}
		}
	})
	var out [][]float32
	for trait := range traits.Rows {
		// A row is measured against everyone, and against the lonely.
		values, base := traits.Row(trait), float32(0)
		for _, entity := range lonely {
			base += values[entity] / float32(len(lonely))
		}
		above := slices.Clone(values)
		for i := range above {
			above[i] = damp(10 * (above[i] - base))
		}
		out = append(out, above, standardise(values))
	}
	return out
}
