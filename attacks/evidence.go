package attacks

import (
	"context"
	"math"
	"sync"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// Evidence is an upload, with the work on it that several attacks share. That
// work is done when it is first needed.
type Evidence struct {
	Rows matrix.Matrix // a copy of the upload's, at unit length; not to be changed

	// Budget limits a search for neighbours: it takes as many entities as it
	// can compare with all the others in about this many comparisons.
	Budget int64

	ctx      context.Context
	geometry geometry

	whitened func() matrix.Matrix
	// content is what a relation leaves unchanged, so linked rows agree in it.
	content       func() matrix.Matrix
	neighbourhood func() *neighbourhood
	inquiry       func() *inquiry
	traits        func() [][]float32
}

// defaultBudget covers every pair of 140,000 entities.
const defaultBudget = 20_000_000_000

// Examine checks an upload and prepares it for attacks. Once ctx is cancelled,
// attacks on the evidence return early, and what they return means nothing.
func Examine(ctx context.Context, upload fed.Upload) (*Evidence, error) {
	rows, err := unitRows(upload)
	if err != nil {
		return nil, err
	}
	g := geometries[upload.Model]
	e := &Evidence{Rows: rows, Budget: defaultBudget, ctx: ctx, geometry: g}
	e.whitened = sync.OnceValue(func() matrix.Matrix { return whiten(e.Rows) })
	e.content = e.whitened
	if g.multiplies {
		e.content = sync.OnceValue(func() matrix.Matrix { return g.moduli(e.Rows) })
	}
	e.neighbourhood = sync.OnceValue(e.findNeighbours)
	e.inquiry = sync.OnceValue(e.inquire)
	e.traits = sync.OnceValue(e.findTraits)
	return e, nil
}

// unitRows checks an upload, and returns a copy of its rows at unit length.
func unitRows(upload fed.Upload) (matrix.Matrix, error) {
	g, known := geometries[upload.Model]
	if !known {
		return matrix.Matrix{}, input.Errorf("silo %q: no attack knows the model %q; use transe, distmult, complex or rotate", upload.Silo, upload.Model)
	}
	if width := upload.Rows.Cols; width == 0 || g.isComplex && width%2 != 0 {
		return matrix.Matrix{}, input.Errorf("silo %q: a row of %d reals is not a row of %s; check the model's name", upload.Silo, width, upload.Model)
	}
	rows := upload.Rows.Clone()
	for i := range rows.Rows {
		row := rows.Row(i)
		if square := float64(kernel.Dot(row, row)); math.IsNaN(square) || math.IsInf(square, 0) {
			return matrix.Matrix{}, input.Errorf("silo %q: row %d has no finite length; train the embeddings again", upload.Silo, i)
		}
		kernel.Normalize(row)
	}
	return rows, nil
}

// Sampled reports whether the budget is too small to search around every entity.
func (e *Evidence) Sampled() bool { return int64(e.Rows.Rows)*int64(e.Rows.Rows) > e.Budget }

// Sample returns, in order, the entities whose links the attacks look for: all
// of them, or as many as the budget allows, evenly spaced.
func (e *Evidence) Sample() []int32 {
	n := e.Rows.Rows
	if !e.Sampled() {
		return spread(n, n)
	}
	// A sample is searched twice, the second time with its fringe. It gives only
	// an estimate, which half the budget makes nearly as well as all.
	return spread(n, int(max(1, e.Budget/2/int64(n)/(2+fringeDepth))))
}
