package fed

import (
	"cmp"
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Disclosure is all that a run would take from a silo's triples, before any
// union or fusion mixes it with the other silos'.
type Disclosure struct {
	Upload
	// Edges are in order. There are none if the plan asks for no neighbour lists.
	Edges []graph.Edge
}

// Guarantees returns what a valid plan guarantees of a Disclosure's edges alone,
// and of its rows alone. Each is nil if it is exact, or is not disclosed.
func (p Plan) Guarantees() (ofEdges, ofRows *Guarantee) {
	ofRows = p.guarantee()
	if ofRows == nil || !p.QA.NeedsNeighbours() {
		return nil, ofRows
	}
	listEpsilon, rowEpsilon := p.budget()
	if p.DP.Mechanism == "sgd" {
		ofRows.Epsilon = rowEpsilon
	}
	return &Guarantee{listEpsilon, 0}, ofRows
}

// Preview returns what the silo would disclose in a run, by the code that a run
// uses. It sends nothing, and neither consults a policy nor writes to a ledger.
func (s *Silo) Preview(ctx context.Context, plan Plan, entities *graph.Vocabulary) (Disclosure, error) {
	source, err := s.newSource(plan, entities, new(keeper))
	if err := cmp.Or(err, plan.Validate(), s.checkPlan(plan)); err != nil {
		return Disclosure{}, err
	}
	if plan.DP.Mechanism != "none" && !slices.Equal(entities.Names(), s.Declared.Vocabulary().Names()) {
		return Disclosure{}, input.Errorf("the vocabulary is not the one that silo %q declares; give the run's own file with --entities", s.Name)
	}
	d := Disclosure{Silo: s.Name, Model: plan.KGE.Model}
	if d.Rows, err = source.rows(ctx); err == nil && plan.QA.NeedsNeighbours() {
		d.Edges, err = source.edges(ctx)
	}
	return d, err
}
