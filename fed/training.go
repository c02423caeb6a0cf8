package fed

import (
	"fmt"

	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

const weightsFile = "model/weights.safetensors"

// tunedName is where the rows that training changed in the i-th matrix are kept.
func tunedName(i int) string { return fmt.Sprint("model/tuned-", i) }

// trainAndScore trains a ranker on the View, gives the silos their tuned rows,
// and ranks the dev and test r.questions.
func (r *serverRun) trainAndScore() error {
	known, err := r.knowledge()
	if err != nil {
		return err
	}
	weights, err := r.train(&known)
	if err != nil {
		return err
	}
	if err := store.WriteTensors(r.View.path(weightsFile), weights); err != nil {
		return err
	}
	if err := r.returnTunedRows(known.Rows); err != nil {
		return err
	}
	if r.Plan.PerturbAt == "eval" {
		for i, rows := range known.Rows {
			if err := perturb(rows, r.Plan.Sigma.Of(r.Plan.Silos[i]), r.Secret, nil, new(keeper)); err != nil {
				return err
			}
		}
	}
	ranker, err := qa.LoadRanker(r.Plan.QA, known, weights)
	if err != nil {
		return err
	}
	if r.DevRanks, err = qa.Evaluate(r.ctx, ranker, r.questions.dev); err != nil {
		return err
	}
	r.TestRanks, err = qa.Evaluate(r.ctx, ranker, r.questions.test)
	return err
}

// train returns the best epoch's weights, and leaves its rows in known.
func (r *serverRun) train(known *qa.Knowledge) (store.Tensors, error) {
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
	tensors, epochs, err := stages.Stage("heads", inputs, func() (store.Tensors, []Epoch, error) {
		tensors, epochs, err := r.fit(*known)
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

func (r *serverRun) fit(known qa.Knowledge) (weights store.Tensors, epochs []Epoch, err error) {
	weights, random, progress := store.Tensors{}, r.Secret.Derive("head").Rand(), r.Progress.Of("train ranker")
	ranker, err := qa.NewRanker(r.Plan.QA, known, r.questions.train, random)
	if err != nil {
		return weights, nil, err
	}
	err = qa.Fit(r.ctx, ranker, r.Plan.QA, r.questions.train, r.questions.dev, random, func(epoch qa.Epoch, last bool) error {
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
		if r.Plan.Exchange == "dense" {
			return r.fetchRowsAgain(known.Rows)
		}
		return nil
	})
	ranker.Export(weights)
	return weights, epochs, err
}

// returnTunedRows keeps the rows that training changed, and sends each silo its
// own: only those under the sparse exchange, and all under the dense.
func (r *serverRun) returnTunedRows(tuned []matrix.Matrix) error {
	if r.Plan.Fusion == "secure" {
		return nil
	}
	changed := make([][]int32, len(tuned))
	if r.Plan.QA.TunesRows() {
		for i, rows := range tuned {
			original, err := r.View.unitRows(r.Plan.Silos[i])
			if err != nil {
				return err
			}
			changed[i] = slices.DeleteFunc(everyID(rows.Rows), func(id int32) bool {
				return slices.Equal(rows.Row(int(id)), original.Row(int(id)))
			})
			if err := r.View.keepSome(tunedName(i), changed[i], rows.Gather(changed[i])); err != nil {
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

// knowledge returns all that the server's View tells a ranker.
func (c *council) knowledge() (known qa.Knowledge, err error) {
	plan, entities := c.view.Plan, c.view.Entities.Len()
	known.Relate = kge.ModelNamed(plan.KGE.Model).Relate
	if plan.Fusion == "secure" {
		known.Remote.Scorer, known.Remote.Silos, known.Remote.Entities = secureScorer{c}, len(plan.Silos), entities
	} else if known.Rows, err = c.view.fusedRows(); err != nil {
		return known, err
	}
	if !plan.QA.NeedsNeighbours() {
		return known, nil
	}
	edges, err := c.view.Edges()
	known.Neighbours = graph.NewNeighbours(entities, edges)
	return known, err
}

// fusedRows returns the unit rows that a ranker starts from: a matrix for each
// silo, or under mean fusion one for all.
func (v *View) fusedRows() (fused []matrix.Matrix, err error) {
	for _, silo := range v.Plan.Silos {
		rows, err := v.unitRows(silo)
		if err != nil {
			return nil, err
		}
		if fused = append(fused, rows); v.Plan.Fusion == "mean" {
			break
		}
	}
	return fused, nil
}

func (v *View) unitRows(silo string) (matrix.Matrix, error) {
	upload, err := v.Upload(silo)
	normalize(upload.Rows)
	return upload.Rows, err
}

func normalize(rows matrix.Matrix) {
	parallel.Chunks(rows.Rows, 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			kernel.Normalize(rows.Row(i))
		}
	})
}
