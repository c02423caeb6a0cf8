package fed

import (
	"context"
	"errors"
	"fmt"

	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// trainAndScore trains a ranker on the View, gives the silos their tuned rows,
// and ranks the dev and test questions.
func (r *serverRun) trainAndScore(ctx context.Context, questions *questionSets) error {
	known, err := r.View.knowledge()
	if err != nil {
		return err
	}
	weights, err := r.train(ctx, &known, questions)
	if err != nil {
		return err
	}
	r.PaperBytes = 2 * int64(len(r.Epochs)) * r.rowBytes
	if err := store.WriteTensors(r.View.path("model", "weights.safetensors"), weights); err != nil {
		return err
	}
	if err := r.returnTunedRows(known.Rows); err != nil {
		return err
	}
	if r.Plan.PerturbAt == "eval" {
		for i, rows := range known.Rows {
			if err := perturb(rows, r.Plan.Sigma.Of(r.Plan.Silos[i]), r.Secret); err != nil {
				return err
			}
		}
	}
	ranker, err := qa.LoadRanker(r.Plan.QA, known, weights)
	if err != nil {
		return err
	}
	if r.DevRanks, err = qa.Evaluate(ctx, ranker, questions.dev); err != nil {
		return err
	}
	r.TestRanks, err = qa.Evaluate(ctx, ranker, questions.test)
	return err
}

// train returns the best epoch's weights, and leaves its rows in known.
func (r *serverRun) train(ctx context.Context, known *qa.Knowledge, questions *questionSets) (store.Tensors, error) {
	// Noise that is added only for scoring does not reach training, so one head serves every σ.
	var stages store.Stages
	var inputs []any
	if r.Stages != "" && r.Plan.PerturbAt == "eval" && r.Plan.Exchange == "sparse" {
		plan := r.Plan
		plan.Sigma = Sigma{}
		edges, err := r.View.Edges()
		if err != nil {
			return nil, err
		}
		stages, inputs = store.Stages(r.Stages), []any{plan, r.Train, r.Dev, r.Secret, r.View.Entities.Names(), edges}
		for _, rows := range known.Rows {
			digest, err := store.DigestMatrix(rows)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, digest)
		}
	}
	tensors, epochs, err := store.Stage(stages, "heads", inputs, func() (store.Tensors, []Epoch, error) {
		tensors, epochs, err := r.fit(ctx, *known, questions)
		for i, rows := range known.Rows {
			tensors[fmt.Sprint(rowsKey, i)] = rows
		}
		return tensors, epochs, err
	})
	for i := range known.Rows {
		known.Rows[i] = tensors[fmt.Sprint(rowsKey, i)]
		delete(tensors, fmt.Sprint(rowsKey, i))
	}
	r.Epochs = epochs
	return tensors, err
}

func (r *serverRun) fit(ctx context.Context, known qa.Knowledge, questions *questionSets) (weights store.Tensors, epochs []Epoch, err error) {
	weights, random, progress := store.Tensors{}, r.Secret.Derive("head").Rand(), r.Progress.Of("train ranker")
	ranker, err := qa.NewRanker(r.Plan.QA, known, questions.train, random)
	if err != nil {
		return weights, nil, err
	}
	err = qa.Fit(ctx, ranker, r.Plan.QA, questions.train, questions.dev, random, func(epoch qa.Epoch, last bool) error {
		if r.Plan.Exchange == "dense" && !last {
			if err := r.returnRows(known.Rows, nil); err != nil {
				return err
			}
		}
		received, sent := r.View.Bytes()
		epochs = append(epochs, Epoch{epoch, received + sent})
		if last {
			progress(len(epochs), len(epochs))
			return nil
		}
		progress(len(epochs), r.Plan.QA.Epochs)
		return r.fetchRowsAgain(known.Rows)
	})
	ranker.Export(weights)
	return weights, epochs, err
}

// fetchRowsAgain starts another epoch of the dense exchange, in which the
// silos hold the rows between epochs.
func (r *serverRun) fetchRowsAgain(fused []matrix.Matrix) error {
	if r.Plan.Exchange != "dense" {
		return nil
	}
	return r.each(func(i int, silo link) error {
		rows, err := r.askRows(silo)
		if err == nil && !slices.Equal(rows.Data, fused[i%len(fused)].Data) {
			err = errors.New("it did not send back the rows that it was given")
		}
		return err
	})
}

// returnTunedRows keeps the rows that training changed, and sends each silo its
// own: only those under the sparse exchange, and all under the dense.
func (r *serverRun) returnTunedRows(tuned []matrix.Matrix) error {
	changed := make([][]int32, len(tuned))
	if r.Plan.QA.TunesRows() {
		original, err := r.View.fusedRows()
		if err != nil {
			return err
		}
		for i, rows := range tuned {
			changed[i] = slices.DeleteFunc(everyID(rows.Rows), func(id int32) bool {
				return slices.Equal(rows.Row(int(id)), original[i].Row(int(id)))
			})
			if err := r.View.keepSome(filepath.Join("model", fmt.Sprint("tuned-", i)), changed[i], rows.Gather(changed[i])); err != nil {
				return err
			}
		}
	}
	if r.Plan.Exchange == "dense" {
		changed = nil
	}
	err := r.returnRows(tuned, changed)
	received, sent := r.View.Bytes()
	r.Epochs[len(r.Epochs)-1].Bytes = received + sent
	return err
}

// returnRows sends each silo the given rows of its columns, or all if ids is nil.
// Under mean fusion every silo's columns are the same.
func (r *serverRun) returnRows(fused []matrix.Matrix, ids [][]int32) error {
	return r.each(func(i int, silo link) error {
		switch i %= len(fused); {
		case ids == nil:
			return silo.sendRows(fused[i], nil)
		case len(ids[i]) > 0:
			return silo.sendRows(fused[i], ids[i])
		}
		return nil
	})
}
