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
	rows     *fed.Upload // nil if they are too large to keep, and are to be trained when needed
	train    func() (*fed.Upload, error)
}

// shadows returns one for each silo.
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
	summed := s.Plan.Fusion == "mean"
	for i, twin := range twins {
		own := &shadows[i]
		own.train = func() (*fed.Upload, error) {
			disclosed, err := twin.Preview(ctx, s.Plan, s.Silos[i].Truth.Entities)
			return &disclosed.Upload, err
		}
		if !summed && !s.isSmall() {
			continue
		}
		if own.rows, err = own.train(); err != nil {
			return nil, err
		}
		if summed && i > 0 {
			kernel.Axpy(1, own.rows.Rows.Data, shadows[0].rows.Rows.Data)
			own.rows.Rows = shadows[0].rows.Rows
		}
	}
	return shadows, nil
}
