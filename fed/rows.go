package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
)

// This file is how rows travel under the concat and mean fusions.

var fusions = []string{"concat", "secure", "mean"}

// collectRows is the server's side of the first upload.
func (c *council) collectRows() error {
	switch c.view.Plan.Fusion {
	case "concat":
		return c.each(func(_ int, silo link) error { return c.collectUpload(silo) })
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

// collectUpload streams a silo's rows to disk, so that the server holds none while the silos still hold theirs.
func (c *council) collectUpload(silo link) error {
	first, err := silo.ask(wire.Request_ROWS)
	if err != nil {
		return err
	}
	var errReceiving error
	err = store.Write(c.view.rowsPath(silo.peer), func(w io.Writer) error {
		add, err := matrix.Begin(w, rowsKey, c.view.Entities.Len(), int(first.GetRows().GetWidth()))
		if err != nil {
			return err
		}
		errReceiving = c.receiveAllRows(silo, first, add)
		return errReceiving
	})
	return cmp.Or(errReceiving, err)
}

func (c *council) receiveAllRows(silo link, first *wire.Message, take func(values []float32) error) error {
	ids, err := silo.receiveRows(first, c.view.Entities.Len(), take)
	if err == nil && ids != nil {
		err = errors.New("it sent some rows where all were due")
	}
	return err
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
		first, err := silo.ask(wire.Request_ROWS)
		if err != nil {
			return err
		}
		given, errOther := fused[i%len(fused)].Data, errors.New("it did not send back the rows that it was given")
		err = c.receiveAllRows(silo, first, func(values []float32) error {
			if len(values) > len(given) || !slices.Equal(values, given[:len(values)]) {
				return errOther
			}
			given = given[len(values):]
			return nil
		})
		if err == nil && len(given) > 0 {
			return errOther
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
	err := r.server.sendRows(r.rows, nil)
	if !r.plan.ReturnsRows() {
		r.rows, r.spent = matrix.Matrix{}, true // a server in the same process needs the room
	}
	return err
}

func (r *siloRun) contributeToMean(ctx context.Context) error {
	if err := r.release(ctx); err != nil {
		return err
	}
	normalize(r.rows)
	return r.contribute(r.rows.Data, securesum.Unit)
}

func (r *siloRun) takeRows(first *wire.Message) error {
	rows := matrix.Matrix{Cols: int(first.GetRows().GetWidth())}
	if rows.Cols != r.rows.Cols {
		return fmt.Errorf("rows of width %d came back for rows of width %d", rows.Cols, r.rows.Cols)
	}
	ids, err := r.server.receiveRows(first, r.rows.Rows, func(values []float32) error {
		rows.Data, rows.Rows = append(rows.Data, values...), rows.Rows+len(values)/rows.Cols
		return nil
	})
	if err != nil {
		return err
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
