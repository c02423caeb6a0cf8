package qa

import (
	"fmt"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// features describe a step by its two entities' rows, in few numbers.
//
// A relation shows in the difference of linked rows (TransE) or in their
// element-wise product (the other models). So the principal directions of those
// two, over the edges, are the ones that tell relations apart, and each silo's
// rows and products are projected onto them. None of this needs a label.
type features struct {
	Knowledge
	longestList int
	// For each silo, a row for each direction, scaled to a unit mean square.
	rowBases, productBases []matrix.Matrix

	entities matrix.Matrix   // each entity's projected rows and log degree
	pairs    []matrix.Matrix // by entity: a row for each entry of its list, made on first use
}

func newFeatures(b blueprint) *features {
	f := &features{Knowledge: b.Knowledge, longestList: slices.Max(b.Caps()), pairs: make([]matrix.Matrix, b.Neighbours.Len())}
	for _, rows := range b.Rows {
		f.rowBases = append(f.rowBases, matrix.New(b.Components, rows.Cols))
		f.productBases = append(f.productBases, matrix.New((b.Components+1)/2, rows.Cols))
	}
	if !b.blank {
		from, to := f.sampleSteps()
		parallel.For(2*len(b.Rows), func(i int) {
			if silo := i / 2; i%2 == 0 {
				fitBasis(f.rowBases[silo], b.Rows[silo], from, to, func(dst, u, v []float32) { kernel.Combine(dst, 1, v, -1, u) })
			} else {
				fitBasis(f.productBases[silo], b.Rows[silo], from, to, f.product)
			}
		})
	}
	return f
}

// sampleSteps returns the ends of a few steps out of entities spread over the vocabulary.
func (f *features) sampleSteps() (from, to []int32) {
	const entities, stepsEach = 12_000, 4
	for e := 0; e < f.Neighbours.Len(); e += f.Neighbours.Len()/entities + 1 {
		list := f.Neighbours.Of(int32(e))
		for i := range min(stepsEach, len(list)) {
			from, to = append(from, int32(e)), append(to, list[(e+i)%len(list)])
		}
	}
	return from, to
}

func fitBasis(basis, rows matrix.Matrix, from, to []int32, combine func(dst, u, v []float32)) {
	samples := matrix.New(len(from), rows.Cols)
	for i := range from {
		combine(samples.Row(i), rows.Row(int(from[i])), rows.Row(int(to[i])))
	}
	directions, spreads := learn.Principal(samples, basis.Rows)
	for i, spread := range spreads {
		if spread > 1e-6 {
			kernel.Axpy(1/spread, directions.Row(i), basis.Row(i))
		}
	}
}

func (f *features) product(dst, u, v []float32) {
	if f.Complex {
		kernel.ComplexMulConj(dst, v, u)
	} else {
		kernel.Mul(dst, v, u)
	}
}

func (f *features) entityWidth() int { return len(f.Rows)*f.rowBases[0].Rows + 1 }

func (f *features) pairWidth() int { return len(f.Rows) * (f.productBases[0].Rows + 1) }

func (f *features) width() int { return 2*f.entityWidth() + f.pairWidth() }

// prepare readies describe for the steps out of the given distinct entities.
func (f *features) prepare(entities []int32) {
	if f.entities.Data == nil {
		f.projectEntities()
	}
	var fresh []int32
	for _, entity := range entities {
		if f.pairs[entity].Data == nil {
			fresh = append(fresh, entity)
		}
	}
	parallel.For(len(fresh), func(i int) { f.pairs[fresh[i]] = f.projectPairs(fresh[i]) })
}

func (f *features) projectEntities() {
	f.entities = matrix.New(f.Neighbours.Len(), f.entityWidth())
	for silo, basis := range f.rowBases {
		projected := matrix.New(f.entities.Rows, basis.Rows)
		kernel.MatMulNT(projected, f.Rows[silo], basis)
		for e := range projected.Rows {
			copy(f.entities.Row(e)[silo*basis.Rows:], projected.Row(e))
		}
	}
	for e := range f.entities.Rows {
		f.entities.Row(e)[f.entities.Cols-1] = float32(math.Log1p(float64(f.Neighbours.Degree(int32(e))))-2) / 2
	}
}

func (f *features) projectPairs(entity int32) matrix.Matrix {
	const cosineGain = 3 // brings a cosine to the scale of the other features
	list := f.Neighbours.First(entity, f.longestList)
	pairs := matrix.New(len(list), f.pairWidth())
	for silo, basis := range f.productBases {
		own, product := f.Rows[silo].Row(int(entity)), make([]float32, basis.Cols)
		for i, neighbour := range list {
			other, out := f.Rows[silo].Row(int(neighbour)), pairs.Row(i)[silo*(basis.Rows+1):]
			f.product(product, own, other)
			for k := range basis.Rows {
				out[k] = kernel.Dot(product, basis.Row(k))
			}
			out[basis.Rows] = cosineGain * kernel.Dot(own, other)
		}
	}
	return pairs
}

// describe writes a prepared step's features to dst.
func (f *features) describe(dst []float32, s step) {
	from, to := f.entities.Row(int(s.from)), f.entities.Row(int(f.Neighbours.Of(s.from)[s.position]))
	n := copy(dst, to)
	kernel.Combine(dst[n:2*n], 1, to, -1, from)
	copy(dst[2*n:], f.pairs[s.from].Row(int(s.position)))
}

func (f *features) export(tensors map[string]matrix.Matrix) {
	for silo := range f.Rows {
		tensors[fmt.Sprint("basis.rows.", silo)] = f.rowBases[silo]
		tensors[fmt.Sprint("basis.products.", silo)] = f.productBases[silo]
	}
}
