package fed

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A source turns a silo's triples into the two things that a run is built on,
// edges and rows. Nothing else that leaves the silo depends on the triples,
// apart from an undeclared vocabulary, so this file and mechanism.go are all that a
// guarantee rests on. docs/privacy.md has the argument.
type source struct {
	*Silo
	plan   Plan
	keeper *keeper
	base   *graph.Graph

	private  *privateRelease
	shown    *graph.Graph // see disclosable
	training Training
}

// Training says when the embeddings were trained, which may be in an earlier run.
type Training struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Steps counts triples times epochs. It is 0 for imported rows and DP-SGD.
	Steps int `json:"steps"`
}

// checkPlan refuses a plan that what the silo was given does not fit.
func (s *Silo) checkPlan(plan Plan) error {
	guaranteed := plan.DP.Mechanism != "none"
	switch {
	case s.Imported != nil && guaranteed:
		return input.Errorf("imported rows were not made by the mechanism, and would void ε; leave out embeddings or dp")
	case s.Imported != nil && plan.Align:
		return input.Errorf("imported rows cannot be aligned; leave out embeddings or align")
	case s.Imported != nil && plan.Fusion == "mean" && s.Imported.Rows.Cols != plan.KGE.Width():
		return input.Errorf("the imported rows are %d wide, and a mean needs the plan's %d; set dim and kge to match", s.Imported.Rows.Cols, plan.KGE.Width())
	case s.Pooled != nil && plan.Enrich != "pooled":
		return input.Errorf("pooled facts need enrich pooled")
	}
	return nil
}

func (s *Silo) newSource(plan Plan, entities *graph.Vocabulary, k *keeper) (*source, error) {
	base, err := graph.New(entities, s.Facts)
	return &source{Silo: s, plan: plan, keeper: k, base: base}, err
}

// disclosable returns the enriched graph that edges and ordinary training may
// read: under a guarantee, that of randomised response and never the true one.
func (s *source) disclosable(ctx context.Context) (_ *graph.Graph, err error) {
	if s.shown != nil {
		return s.shown, nil
	}
	g := s.base
	if s.plan.DP.Mechanism != "none" {
		release, err := s.privatize(ctx)
		if err != nil {
			return nil, err
		}
		g = release.randomised
	}
	if s.shown, err = g.Enrich(s.plan.Enrichment); err == nil && s.Pooled != nil {
		s.shown, err = graph.New(g.Entities, slices.Concat(s.shown.Facts(), s.Pooled))
	}
	return s.shown, err
}

func (s *source) edges(ctx context.Context) ([]graph.Edge, error) {
	g, err := s.disclosable(ctx)
	if err != nil {
		return nil, err
	}
	return g.Edges(), nil
}

// rows returns the only rows that may leave the silo: embedded, then perturbed.
func (s *source) rows(ctx context.Context) (rows matrix.Matrix, err error) {
	switch {
	case s.Imported != nil:
		rows, err = s.arrangeImported(s.base.Entities)
	case s.plan.DP.Mechanism == "sgd":
		var release *privateRelease
		if release, err = s.privatize(ctx); err == nil {
			rows = release.rows
		}
	default:
		rows, err = s.embed(ctx)
	}
	if err != nil {
		return rows, err
	}
	// Whether a release counts as a repeat must follow from the request. If it
	// followed from the rows alone, a server could test which rules change them.
	// Within a sum the other silos' σ counts too, or their noise could be averaged away.
	asked := []any{s.base.Entities.Names(), s.plan.KGE, fmt.Sprintf("%q", s.plan.Enrichment)}
	if s.plan.Fusion != "concat" {
		asked = append(asked, s.plan.Sigma)
	}
	return rows, perturb(rows, s.plan.UploadSigma(s.Name), s.Secret, asked, s.keeper)
}

func (s *source) embed(ctx context.Context) (rows matrix.Matrix, err error) {
	g, err := s.disclosable(ctx)
	if err != nil {
		return rows, err
	}
	config, secret := s.plan.KGE, s.Secret.Derive("embedding")
	var tensors store.Tensors
	tensors, s.training, err = store.Stages(s.Stages).Stage("embeddings", []any{g.Entities.Names(), g.Triples, config, secret}, func() (store.Tensors, Training, error) {
		start := time.Now()
		trained, err := kge.Train(ctx, g, config, secret.Rand(), s.Progress.Of("embed "+s.Name))
		if err != nil {
			return nil, Training{}, err
		}
		return store.Tensors{rowsKey: trained.Entities}, Training{start, time.Now(), len(g.Triples) * config.Epochs}, nil
	})
	return tensors[rowsKey], err
}
