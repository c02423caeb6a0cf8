package fed

import (
	"context"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/kge/private"
	"github.com/fedpriv/fedpriv/matrix"
)

// A privateRelease is everything that a run's mechanisms gave.
type privateRelease struct {
	randomised *graph.Graph  // empty if randomised response had no share of the budget
	rows       matrix.Matrix // DP-SGD's, if it ran
}

// A keptRelease is the stored part of a privateRelease that is no matrix.
type keptRelease struct {
	Reported []graph.Fact
	// Of is the digest of the true facts that it was made from.
	Of string
}

// privatize returns the output of the plan's mechanisms. It is kept, so a
// repeated run reuses it at no cost.
func (s *source) privatize(ctx context.Context) (*privateRelease, error) {
	if s.private != nil {
		return s.private, nil
	}
	schema, err := s.Declared.schema(s.Name, s.Facts)
	if err != nil {
		return nil, err
	}
	facts, err := store.Digest(s.base.Facts())
	if err != nil {
		return nil, err
	}
	listEpsilon, rowEpsilon := s.plan.budget()
	request := []any{schema.Entities.Names(), schema.Relations, listEpsilon, s.plan.DP.InventLimit, s.Secret}
	if rowEpsilon > 0 {
		request = append(request, rowEpsilon, s.plan.DP.Delta, s.plan.DP.SGD, s.plan.KGE, s.plan.Enrichment.Inverses)
	}
	// A deployed silo draws again only when the request or its policy's edition
	// changes. If it did when its triples change, the server could tell, for
	// certain, whether one had.
	version := any(facts)
	if s.keeper.policy != nil {
		version = s.keeper.policy.Edition
	}
	tensors, kept, err := store.Stages(s.Stages).Stage("private", []any{request, version}, func() (tensors store.Tensors, kept keptRelease, err error) {
		key, err := store.Digest([]any{request, facts})
		if err != nil {
			return nil, kept, err
		}
		kept.Of = facts
		err = s.keeper.spend(*s.plan.guarantee(), func(label string) (err error) {
			tensors, kept.Reported, err = s.runMechanisms(ctx, schema, s.Secret.Derive("mechanisms", key, label))
			return err
		})
		return tensors, kept, err
	})
	if err != nil {
		return nil, err
	}
	if kept.Of != facts {
		s.keeper.warn("the triples have changed, and the earlier release is served again; raising edition in the policy releases them at a further cost in ε, but do that on a fixed schedule, since the server sees when you do")
	}
	randomised, err := graph.New(s.base.Entities, kept.Reported)
	s.private = &privateRelease{randomised, tensors[rowsKey]}
	return s.private, err
}

func (s *source) runMechanisms(ctx context.Context, schema private.Schema, secret dp.Secret) (tensors store.Tensors, reported []graph.Fact, err error) {
	settings := s.plan.DP
	listEpsilon, rowEpsilon := s.plan.budget()
	if listEpsilon > 0 {
		reported, _, err = private.Randomize(schema, s.Facts, listEpsilon, settings.InventLimit, secret.Derive("rr"))
	}
	if err != nil || rowEpsilon == 0 {
		return nil, reported, err
	}
	// The thousandth of δ that is held back covers the sampler's distance from a true Gaussian.
	noise, err := dp.Calibrate(dp.PLD, rowEpsilon, 0.999*settings.Delta, settings.SGD.SampleRate, settings.SGD.Steps)
	if err != nil {
		return nil, nil, err
	}
	rows, err := private.Train(ctx, schema, s.Facts, s.plan.Enrichment.Inverts, s.plan.KGE, settings.SGD, noise, secret.Derive("sgd"), s.Progress.Of("embed "+s.Name))
	return store.Tensors{rowsKey: rows}, reported, err
}
