package score

import (
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Candidates runs the server's attacks on the neighbour lists, against each silo.
// A plan without such lists gives no results.
func Candidates(ctx context.Context, e *lists.Evidence, silos []Silo) ([]Result, error) {
	if !e.Plan.QA.NeedsNeighbours() {
		return nil, nil
	}
	if err := e.Validate(); err != nil {
		return nil, err
	}
	pairs := make([]attacks.Pair, len(e.Edges))
	for i, edge := range e.Edges {
		pairs[i].Head, pairs[i].Tail = edge.Ends()
	}
	var results []Result
	for _, silo := range silos {
		t := newTrialAmong(Result{Target: TargetCandidates, Adversary: Server, Silo: silo.Name}, silos)
		r, err := t.membership("listed", attacks.None, func([]graph.Triple) func(attacks.Pair) float32 {
			return func(p attacks.Pair) float32 {
				if _, listed := slices.BinarySearch(e.Edges, graph.NewEdge(p.Head, p.Tail)); listed {
					return 1
				}
				return 0
			}
		})
		if err != nil {
			return nil, err
		}
		results = append(results, r, t.pairs("listed", attacks.None, pairs))
	}
	return results, ctx.Err()
}
