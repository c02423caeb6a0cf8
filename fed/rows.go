package fed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/matrix"
)

// This file is how rows travel under the concat and mean fusions.

var fusions = []string{"concat", "secure", "mean"}

// collectRows is the server's side of the first upload.
func (c *council) collectRows() error {
	switch c.view.Plan.Fusion {
	case "concat":
		return c.each(func(_ int, silo link) error {
			rows, err := c.askRows(silo)
			if err != nil {
				return err
			}
			return c.view.keepUpload(silo.peer, rows)
		})
	case "mean":
		total := matrix.New(c.view.Entities.Len(), c.view.Plan.KGE.Width())
		if err := c.start(&wire.Request{Kind: wire.Request_MEAN}); err != nil {
			return err
		}
		if err := c.sum(total.Data, securesum.Unit); err != nil {
			return err
		}
		return c.view.keepUpload(sumName, total)
	}
	return c.await(wire.Request_COLUMNS)
}

func (c *council) askRows(silo link) (matrix.Matrix, error) {
	first, err := silo.ask(wire.Request_ROWS)
	if err != nil {
		return matrix.Matrix{}, err
	}
	rows, ids, err := silo.receiveRows(first, c.view.Entities.Len())
	if err == nil && ids != nil {
		err = errors.New("it sent some rows where all were due")
	}
	return rows, err
}

// returnRows sends each silo the given rows of its columns, or all if ids is nil.
// Under mean fusion every silo's columns are the same.
func (c *council) returnRows(fused []matrix.Matrix, ids [][]int32) error {
	return c.each(func(i int, silo link) error {
		switch i %= len(fused); {
		case ids == nil:
			return silo.sendRows(fused[i], nil)
		case len(ids[i]) > 0:
			return silo.sendRows(fused[i], ids[i])
		}
		return nil
	})
}

// fetchRowsAgain starts another epoch of the dense exchange, in which the
// silos hold the rows between epochs.
func (c *council) fetchRowsAgain(fused []matrix.Matrix) error {
	return c.each(func(i int, silo link) error {
		rows, err := c.askRows(silo)
		if err == nil && !slices.Equal(rows.Data, fused[i%len(fused)].Data) {
			err = errors.New("it did not send back the rows that it was given")
		}
		return err
	})
}

// release makes the rows that the run is built on. They are perturbed once, and
// whatever leaves the silo later derives from them alone.
func (r *siloRun) release(ctx context.Context) (err error) {
	if r.rows.Data != nil {
		return nil
	}
	if r.rows, err = r.source.rows(ctx); err != nil {
		return err
	}
	return r.sending(fmt.Sprintf("its rows, or sums of them (fusion: %s, σ: %v, dp: %s)", r.plan.Fusion, r.plan.UploadSigma(r.Name), r.plan.DP.Mechanism))
}

func (r *siloRun) upload(ctx context.Context) error {
	if err := r.release(ctx); err != nil {
		return err
	}
	return r.server.sendRows(r.rows, nil)
}

func (r *siloRun) contributeToMean(ctx context.Context) error {
	if err := r.release(ctx); err != nil {
		return err
	}
	normalize(r.rows)
	return r.contribute(r.rows.Data, securesum.Unit)
}

func (r *siloRun) takeRows(first *wire.Message) error {
	rows, ids, err := r.server.receiveRows(first, r.rows.Rows)
	if err != nil {
		return err
	}
	if rows.Cols != r.rows.Cols {
		return fmt.Errorf("rows of width %d came back for rows of width %d", rows.Cols, r.rows.Cols)
	}
	if r.returned == nil {
		if err := r.view.keepUpload(sentName, r.rows); err != nil {
			return err
		}
	}
	if ids == nil {
		r.rows, r.returned = rows, everyID(rows.Rows)
		return nil
	}
	for i, id := range ids {
		copy(r.rows.Row(int(id)), rows.Row(i))
	}
	r.returned = slices.Compact(slices.Sorted(slices.Values(append(r.returned, ids...))))
	return nil
}

func everyID(n int) []int32 {
	ids := make([]int32, n)
	for i := range ids {
		ids[i] = int32(i)
	}
	return ids
}
