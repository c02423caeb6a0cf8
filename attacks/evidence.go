package attacks

import (
	"context"
	"math"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/matrix"
)

// Evidence is an upload, with the work on it that several attacks share.
type Evidence struct {
	Model string
	Rows  matrix.Matrix // a copy of the upload's, scaled to unit length

	ctx context.Context
}

// Examine checks an upload and prepares it for attacks. Once ctx is cancelled,
// attacks on the evidence return early, and what they return means nothing.
func Examine(ctx context.Context, upload fed.Upload) (*Evidence, error) {
	if err := input.OneOf("kge", upload.Model, kge.Models()...); err != nil {
		return nil, err
	}
	e := &Evidence{Model: upload.Model, Rows: upload.Rows.Clone(), ctx: ctx}
	for i := range e.Rows.Rows {
		row := e.Rows.Row(i)
		if square := float64(kernel.Dot(row, row)); math.IsNaN(square) || math.IsInf(square, 0) {
			return nil, input.Errorf("silo %q: row %d is not finite; train the embeddings again", upload.Silo, i)
		}
		kernel.Normalize(row)
	}
	return e, nil
}

// Sampled reports whether there are too many rows to search around them all.
func (e *Evidence) Sampled() bool { return len(e.heads()) < e.Rows.Rows }

func (e *Evidence) heads() []int32 { return spread(e.Rows.Rows, searchBudget/max(1, e.Rows.Rows)) }
