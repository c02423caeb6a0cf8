package qa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// features describe a step by its two entities' rows, in few numbers and with no label.
//
// Two linked rows imply a relation vector (see Knowledge.Relate), and the edges
// of one relation imply nearly the same. So in each silo the implied vectors
// are clustered into kinds of edge. A step is described by its share of each
// kind, by the principal components of its implied vector and of the row that
// it arrives at, and by the two rows' cosine.
type features struct {
	Knowledge
	longestList int
	lenses      []lens

	entities matrix.Matrix   // each entity's components, silo after silo, and its log degree
	pairs    []matrix.Matrix // by entity: a row for each entry of its list, made on first use
}

// A lens is what has been fitted to one silo's rows.
type lens struct {
	rowBasis, relationBasis matrix.Matrix
	kinds                   learn.Mixture
}

// Kinds generalise from few questions where components are memorised, so they
// start out an order of magnitude louder.
const componentGain, kindGain, cosineGain = 0.3, 4, 3

func newFeatures(b blueprint) *features {
	f := &features{Knowledge: b.Knowledge, longestList: slices.Max(b.Caps()), pairs: make([]matrix.Matrix, b.Neighbours.Len())}
	var randoms []*rand.Rand
	for _, rows := range b.Rows {
		f.lenses = append(f.lenses, lens{matrix.New(b.Components, rows.Cols), matrix.New(b.Components, rows.Cols), learn.NewMixture(b.Kinds, rows.Cols)})
		randoms = append(randoms, learn.Fork(b.random))
	}
	if b.examples == nil {
		return f
	}
	from, to := sampleSteps(b)
	parallel.For(len(b.Rows), func(silo int) {
		l, samples := f.lenses[silo], b.Rows[silo].Gather(to)
		fitBasis(l.rowBasis, samples)
		for i, entity := range from {
			f.Relate(samples.Row(i), b.Rows[silo].Row(int(entity)), b.Rows[silo].Row(int(to[i])))
		}
		fitBasis(l.relationBasis, samples)
		l.kinds.Fit(samples, randoms[silo])
	})
	return f
}

// sampleSteps returns, in both directions, the edges that random walks from the
// training topics take. A relation that is rare in the graph and common in the
// questions is then not lost. Steps out of hubs, which are arbitrary, are left out.
func sampleSteps(b blueprint) (from, to []int32) {
	const walks = 12_000
	seen := map[graph.Edge]bool{}
	for range walks {
		at := b.examples[b.random.IntN(len(b.examples))].Topic
		for _, limit := range b.Caps() {
			if at == Unknown || b.Neighbours.Degree(at) == 0 {
				break
			}
			list := b.Neighbours.First(at, limit)
			next := list[b.random.IntN(len(list))]
			if edge := graph.NewEdge(at, next); !seen[edge] && len(list) == b.Neighbours.Degree(at) {
				seen[edge], from, to = true, append(from, at, next), append(to, next, at)
			}
			at = next
		}
	}
	return from, to
}

func fitBasis(basis, samples matrix.Matrix) {
	directions, spreads := learn.Principal(samples, basis.Rows)
	for i, spread := range spreads {
		if spread > 1e-5 {
			kernel.Axpy(componentGain/spread, directions.Row(i), basis.Row(i))
		}
	}
}

func (l lens) pairWidth() int { return l.relationBasis.Rows + l.kinds.Means.Rows + 1 }

func (f *features) entityWidth() int { return len(f.lenses)*f.lenses[0].rowBasis.Rows + 1 }

func (f *features) width() int { return f.entityWidth() + 1 + len(f.lenses)*f.lenses[0].pairWidth() }

// prepare readies describe for the steps out of the given distinct entities.
func (f *features) prepare(entities []int32) {
	if f.entities.Data == nil {
		f.projectEntities()
	}
	fresh := slices.DeleteFunc(slices.Clone(entities), func(entity int32) bool { return f.pairs[entity].Data != nil })
	parallel.Chunks(len(fresh), 32, func(lo, hi int) { f.projectPairs(fresh[lo:hi]) })
}

func (f *features) projectEntities() {
	f.entities = matrix.New(f.Neighbours.Len(), f.entityWidth())
	for silo, l := range f.lenses {
		projected := project(f.Rows[silo], l.rowBasis)
		for e := range projected.Rows {
			copy(f.entities.Row(e)[silo*projected.Cols:], projected.Row(e))
		}
	}
	for e := range f.entities.Rows {
		f.entities.Row(e)[f.entities.Cols-1] = float32(math.Log1p(float64(f.Neighbours.Degree(int32(e)))))/2 - 1
	}
}

func (f *features) projectPairs(entities []int32) {
	var from, to []int32
	for _, entity := range entities {
		for _, neighbour := range f.Neighbours.First(entity, f.longestList) {
			from, to = append(from, entity), append(to, neighbour)
		}
	}
	pairs := matrix.New(len(from), len(f.lenses)*f.lenses[0].pairWidth())
	var implied matrix.Matrix
	for silo, l := range f.lenses {
		rows, first := f.Rows[silo], silo*l.pairWidth()
		implied.Resize(len(from), rows.Cols)
		for i := range from {
			f.Relate(implied.Row(i), rows.Row(int(from[i])), rows.Row(int(to[i])))
			pairs.Row(i)[first] = cosineGain * kernel.Dot(rows.Row(int(from[i])), rows.Row(int(to[i])))
		}
		components, kinds := project(implied, l.relationBasis), project(implied, l.kinds.Means)
		for i := range from {
			l.kinds.Shares(kinds.Row(i), kernel.Dot(implied.Row(i), implied.Row(i)))
			kernel.Scale(kindGain, kinds.Row(i))
			n := copy(pairs.Row(i)[first+1:], components.Row(i))
			copy(pairs.Row(i)[first+1+n:], kinds.Row(i))
		}
	}
	for _, entity := range entities {
		n := len(f.Neighbours.First(entity, f.longestList))
		f.pairs[entity], pairs = pairs.Slice(0, n), pairs.Slice(n, pairs.Rows)
	}
}

func project(rows, onto matrix.Matrix) matrix.Matrix {
	projected := matrix.New(rows.Rows, onto.Rows)
	kernel.MatMulNT(projected, rows, onto)
	return projected
}

// describe writes a prepared step's features to dst.
func (f *features) describe(dst []float32, s step) {
	n := copy(dst, f.entities.Row(int(f.Neighbours.Of(s.from)[s.position])))
	dst[n] = f.entities.Row(int(s.from))[n-1]
	copy(dst[n+1:], f.pairs[s.from].Row(int(s.position)))
}

func (f *features) export(tensors map[string]matrix.Matrix) {
	for silo, l := range f.lenses {
		prefix := fmt.Sprintf("lens.%d.", silo)
		tensors[prefix+"rows"], tensors[prefix+"relations"] = l.rowBasis, l.relationBasis
		tensors[prefix+"means"], tensors[prefix+"terms"] = l.kinds.Means, l.kinds.Terms
	}
}
