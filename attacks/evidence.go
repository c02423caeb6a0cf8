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

	whitened, content view
	relations         func() *relations
}

// A view is the rows in some form, of unit length, and who is near whom in it.
type view struct {
	rows       func() matrix.Matrix
	neighbours func() [][]match
}

// defaultBudget covers every pair of 100,000 entities.
const defaultBudget = 10_000_000_000

// Examine checks an upload and prepares it for attacks. Once ctx is cancelled,
// attacks on the evidence return early, and what they return means nothing.
func Examine(ctx context.Context, upload fed.Upload) (*Evidence, error) {
	g, known := geometries[upload.Model]
	if !known {
		return nil, input.Errorf("silo %q: no attack knows the model %q; use transe, distmult, complex or rotate", upload.Silo, upload.Model)
	}
	if width := upload.Rows.Cols; width == 0 || g.isComplex && width%2 != 0 {
		return nil, input.Errorf("silo %q: a row of %d reals is not a row of %s; check the model's name", upload.Silo, width, upload.Model)
	}
	e := &Evidence{Rows: upload.Rows.Clone(), Budget: defaultBudget, ctx: ctx, geometry: g}
	for i := range e.Rows.Rows {
		row := e.Rows.Row(i)
		if square := float64(kernel.Dot(row, row)); math.IsNaN(square) || math.IsInf(square, 0) {
			return nil, input.Errorf("silo %q: row %d has no finite length; train the embeddings again", upload.Silo, i)
		}
		kernel.Normalize(row)
	}

	// Content is what a relation leaves unchanged, so linked rows agree in it.
	e.whitened = e.newView(whiten)
	e.content = e.whitened
	if g.multiplies {
		e.content = e.newView(g.moduli)
	}
	e.relations = sync.OnceValue(e.recoverRelations)
	return e, nil
}

func (e *Evidence) newView(transform func(matrix.Matrix) matrix.Matrix) view {
	rows := sync.OnceValue(func() matrix.Matrix { return transform(e.Rows) })
	return view{rows, sync.OnceValue(func() [][]match { return search(e.ctx, rows(), e.searched()) })}
}

// Sampled reports whether the budget is too small to search around every entity.
func (e *Evidence) Sampled() bool { return e.searched() < e.Rows.Rows }

func (e *Evidence) searched() int {
	n := int64(e.Rows.Rows)
	return int(min(n, max(1, e.Budget/max(1, n))))
}
