package study

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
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

// A victim is one silo as scoring knows it.
type victim struct {
	truth    *graph.Graph
	withheld []graph.Triple
	// shadow is the same silo without the withheld triples; nil if it is not to be retrained.
	shadow *fed.Silo
}

// Attack runs the embedding attacks on the server's View of a run, scores them
// against the silos' folders, and stores the results in the run. With retrain,
// each silo's embeddings are trained again for the withheld-triples control.
func (l Lab) Attack(ctx context.Context, run *Run, retrain bool) (*Attacks, error) {
	view, err := fed.OpenView(filepath.Join(run.Dir, serverFolder))
	if err != nil {
		return nil, err
	}
	found := &Attacks{Format: attacksFormat, Run: run.Dir, Target: "embeddings", Adversary: "server", Synthetic: run.Result.Synthetic}
	victims, err := l.victims(run, view, retrain)
	if err != nil {
		return nil, err
	}
	progress := l.Progress.Of("attack")
	for i, name := range view.Plan.Silos {
		results, err := l.attackSilo(ctx, view, name, victims[i])
		if err != nil {
			return nil, fmt.Errorf("attacking silo %s: %w", name, err)
		}
		if found.Results = append(found.Results, results...); victims[i].shadow == nil {
			found.Notes = append(found.Notes, fmt.Sprintf("Silo %s was not retrained, so it has no withheld-triples control.", name))
		}
		progress(i+1, len(victims))
	}
	if exposed := run.Result.Candidates.Exposed; exposed != nil && *exposed > 0 {
		found.Notes = append(found.Notes, fmt.Sprintf(
			"These attacks read the rows alone. Whatever they find, the neighbour lists gave the server %.0f%% of the true edges.", 100**exposed))
	}
	found.Notes = append(found.Notes, "An attack that finds nothing proves nothing: a stronger one may exist.")
	return found, store.WriteJSON(filepath.Join(run.Dir, attacksFile), found)
}

func (l Lab) victims(run *Run, view *fed.View, retrain bool) ([]victim, error) {
	victims, shadows := make([]victim, len(view.Plan.Silos)), make([]*fed.Silo, len(view.Plan.Silos))
	for i, name := range view.Plan.Silos {
		dir := filepath.Join(run.Dir, silosFolder, name)
		if !exists(dir) {
			return nil, input.Errorf("%s is missing, and scoring an attack needs the silo's true triples; use the whole folder that `fedpriv train` wrote", dir)
		}
		if err := store.Verify(dir); err != nil {
			return nil, err
		}
		facts, err := dataset.ReadGraph(filepath.Join(dir, triplesFile))
		if err != nil {
			return nil, err
		}
		v := &victims[i]
		if v.truth, err = graph.New(view.Entities, facts); err != nil {
			return nil, err
		}
		secret, err := fed.KeptSecret(dir)
		if err != nil {
			return nil, err
		}
		kept, withheld := score.Withhold(v.truth)
		shadows[i] = &fed.Silo{Name: name, Facts: kept.Facts(), Secret: secret.Derive("shadow"), Stages: l.Stages, Progress: l.Progress.Within("control: ")}
		imported := slices.ContainsFunc(run.Settings.Embeddings, func(text string) bool { return strings.HasPrefix(text, name+"=") })
		if retrain && !imported {
			v.shadow, v.withheld = shadows[i], withheld
		}
	}
	if retrain && view.Plan.Enrich == "pooled" {
		return victims, pool(shadows, view.Plan.Enrichment.Chains)
	}
	return victims, nil
}

func (l Lab) attackSilo(ctx context.Context, view *fed.View, name string, v victim) ([]score.Result, error) {
	upload, err := view.Upload(name)
	if err != nil {
		return nil, err
	}
	c := score.Case{Upload: upload, Truth: v.truth, Withheld: v.withheld}
	if v.shadow != nil {
		shadow, err := v.shadow.Rehearse(ctx, view.Plan, view.Entities)
		if err != nil {
			return nil, err
		}
		c.Shadow = &shadow
	}
	leakage, err := score.Leakage(ctx, c)
	if err != nil {
		return nil, err
	}
	inputs := []any{name, upload.Model, upload.Rows.Rows, upload.Rows.Cols, v.truth.Triples}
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
