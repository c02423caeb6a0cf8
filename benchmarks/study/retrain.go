package study

import (
	"context"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// CanRetrain reports whether the subject's rows were trained by fedpriv, which can then do so again.
func (s *Subject) CanRetrain() bool { return s.equip != nil }

// Twins returns silos that would train as the subject's did, on the triples that
// keep returns of each. Their secrets differ from the silos' own, and by purpose.
func (l Lab) Twins(s *Subject, purpose string, keep func(silo int, truth *graph.Graph) *graph.Graph) ([]*fed.Silo, error) {
	twins := make([]*fed.Silo, len(s.Silos))
	for i, silo := range s.Silos {
		twins[i] = &fed.Silo{Name: silo.Name, Facts: keep(i, silo.Truth).Facts(), Stages: l.Stages, Progress: l.Progress}
		if err := s.equip(twins[i]); err != nil {
			return nil, err
		}
		twins[i].Secret = twins[i].Secret.Derive(purpose)
	}
	if s.Plan.Enrich == "pooled" {
		return twins, pool(twins, s.Plan.Enrichment.Chains)
	}
	return twins, nil
}

// A shadow is the rows that the server would have had if some triples had been withheld.
type shadow struct {
	withheld []graph.Triple
	train    func() (fed.Upload, error)
}

// shadows returns one for each silo. They train only when asked, so that one
// matrix is held at a time, unless all are needed at once for their sum.
func (l Lab) shadows(ctx context.Context, s *Subject) ([]shadow, error) {
	shadows := make([]shadow, len(s.Silos))
	l.Progress = l.Progress.Within("control: ")
	twins, err := l.Twins(s, "control", func(i int, truth *graph.Graph) (kept *graph.Graph) {
		kept, shadows[i].withheld = score.Withhold(truth)
		return kept
	})
	if err != nil {
		return nil, err
	}
	var sum fed.Upload
	for i, twin := range twins {
		shadows[i].train = func() (fed.Upload, error) {
			disclosed, err := twin.Preview(ctx, s.Plan, s.Silos[i].Truth.Entities)
			return disclosed.Upload, err
		}
		if s.Plan.Fusion != "mean" {
			continue
		}
		term, err := shadows[i].train()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			sum = term
		} else {
			kernel.Axpy(1, term.Rows.Data, sum.Rows.Data)
		}
		shadows[i].train = func() (fed.Upload, error) { return fed.Upload{Silo: twin.Name, Model: sum.Model, Rows: sum.Rows}, nil }
	}
	return shadows, nil
}
