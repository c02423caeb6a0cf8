package study

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Attacks are the scored attacks on one run, as attacks.json holds them.
type Attacks struct {
	Format    int            `json:"format"`
	Run       string         `json:"run"`
	Target    string         `json:"target"`
	Adversary string         `json:"adversary"`
	Synthetic bool           `json:"synthetic"`
	Results   []score.Result `json:"results"`
	Notes     []string       `json:"notes"`
}

const attacksFormat = 1

// Attack runs the embedding attacks on the server's View of a run, scores them
// against the silos' folders, and stores the results in the run. With retrain,
// the embeddings are trained again for the withheld-triples control.
func (l Lab) Attack(ctx context.Context, run *Run, retrain bool) (*Attacks, error) {
	view, err := fed.OpenView(filepath.Join(run.Dir, serverFolder))
	if err != nil {
		return nil, err
	}
	if view.Plan.Fusion == "secure" {
		return nil, input.Errorf("under fusion secure the server's View holds no rows to attack. It does hold equations in them, so this is no proof of safety")
	}
	cases := make([]score.Case, len(view.Plan.Silos))
	for i, dir := range siloFolders(run.Dir, view.Plan) {
		if !exists(dir) {
			return nil, input.Errorf("%s is missing, and scoring an attack needs the silo's true triples; use the whole folder that `fedpriv train` wrote", dir)
		}
		if cases[i].Truth, err = siloTriples(dir); err != nil {
			return nil, err
		}
	}
	found := &Attacks{Format: attacksFormat, Run: run.Dir, Target: "embeddings", Adversary: "server", Synthetic: run.Result.Synthetic}
	if retrain && run.Settings.Embeddings == nil {
		if err := l.addShadows(ctx, run, view, cases); err != nil {
			return nil, fmt.Errorf("retraining for the withheld-triples control, which --no-retrain skips: %w", err)
		}
	} else {
		found.Notes = append(found.Notes, "Nothing was retrained, so there is no withheld-triples control.")
	}
	progress := l.Progress.Of("attack")
	for i, name := range view.Plan.Silos {
		results, err := l.attackSilo(ctx, view, name, cases[i])
		if err != nil {
			return nil, fmt.Errorf("attacking silo %s: %w", name, err)
		}
		found.Results, cases[i] = append(found.Results, results...), score.Case{}
		progress(i+1, len(cases))
	}
	if exposed := run.Result.Candidates.Exposed; exposed != nil && *exposed > 0 {
		found.Notes = append(found.Notes, fmt.Sprintf(
			"These attacks read the rows alone. Whatever they find, the neighbour lists gave the server %.0f%% of the true edges, in lists of %d.",
			100**exposed, run.Result.Candidates.Edges))
	}
	found.Notes = append(found.Notes, "An attack that finds nothing proves nothing: a stronger one may exist.")
	return found, store.WriteJSON(filepath.Join(run.Dir, attacksFile), found)
}

// addShadows gives each case the rows that the server would have had if some triples had been withheld.
func (l Lab) addShadows(ctx context.Context, run *Run, view *fed.View, cases []score.Case) (err error) {
	shadows := make([]*fed.Silo, len(cases))
	for i, dir := range siloFolders(run.Dir, view.Plan) {
		var kept *graph.Graph
		kept, cases[i].Withheld = score.Withhold(cases[i].Truth)
		shadows[i] = &fed.Silo{Name: view.Plan.Silos[i], Facts: kept.Facts(), Stages: l.Stages, Progress: l.Progress.Within("control: ")}
		if err := shadows[i].LoadSecret(dir); err != nil {
			return err
		}
		shadows[i].Secret = shadows[i].Secret.Derive("shadow")
		if view.Plan.DP.Mechanism != "none" {
			if shadows[i].Declared, err = run.Settings.Data.Declaration(); err != nil {
				return err
			}
		}
	}
	if view.Plan.Enrich == "pooled" {
		err = pool(shadows, view.Plan.Enrichment.Chains)
	}
	for i := 0; i < len(shadows) && err == nil; i++ {
		cases[i].Shadow = new(fed.Upload)
		*cases[i].Shadow, err = shadows[i].Rehearse(ctx, view.Plan, view.Entities)
	}
	if err != nil || view.Plan.Fusion != "mean" {
		return err
	}
	sum := cases[0].Shadow.Rows
	for _, c := range cases[1:] {
		kernel.Axpy(1, c.Shadow.Rows.Data, sum.Data)
		c.Shadow.Rows = sum
	}
	return nil
}

func (l Lab) attackSilo(ctx context.Context, view *fed.View, name string, c score.Case) (_ []score.Result, err error) {
	if c.Upload, err = view.Upload(name); err != nil {
		return nil, err
	}
	leakage, err := score.Leakage(ctx, c)
	if err != nil {
		return nil, err
	}
	inputs := []any{name, c.Upload.Model, c.Upload.Rows.Rows, c.Upload.Rows.Cols, c.Truth.Triples}
	_, controls, err := store.Stage(store.Stages(l.Stages), "noise-controls", inputs, func() (store.Tensors, []score.Result, error) {
		controls, err := score.NoiseControls(ctx, c)
		return nil, controls, err
	})
	return append(leakage, controls...), err
}

// storedAttacks returns the results that Attack last stored in the run; none if it never ran.
func (r *Run) storedAttacks() ([]score.Result, error) {
	var found Attacks
	err := store.ReadJSON(filepath.Join(r.Dir, attacksFile), attacksFormat, &found)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return found.Results, err
}
