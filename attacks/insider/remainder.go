package insider

import (
	"context"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// remainder is for mean fusion. A row that comes back is the sum of all the
// silos' rows, rescaled and a little tuned. Without the silo's own it is the
// sum of the others', and open to the attacks on uploads.
func remainder(ctx context.Context, e Evidence) ([]attacks.Finding, error) {
	return attacks.OnRows(ctx, "remainder", e.Plan.KGE.Model, e.Returned.Entities, novelty(e))
}

// novelty returns the part of each returned row that is at right angles to the row that was sent.
func novelty(e Evidence) matrix.Matrix {
	rows := e.Returned.Back.Clone()
	for i := range rows.Rows {
		sent := e.Returned.Sent.Row(i)
		if square := kernel.Dot(sent, sent); square > 0 {
			kernel.Axpy(-kernel.Dot(sent, rows.Row(i))/square, sent, rows.Row(i))
		}
	}
	return rows
}
