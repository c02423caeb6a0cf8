package sums

import (
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Label treats recovered pairs, likeliest first, as if they were the neighbour
// lists, to give each a silo, a kind and a direction. It keeps their order.
func Label(ctx context.Context, e Evidence, pairs []attacks.Pair) (*lists.Finding, error) {
	edges, ranks := make([]graph.Edge, len(pairs)), make(map[attacks.Pair]int, len(pairs))
	for i, p := range pairs {
		edges[i], ranks[p.Unordered()] = graph.NewEdge(p.Head, p.Tail), i
	}
	f, err := lists.Blind(ctx, &lists.Evidence{Plan: e.Plan, Entities: e.Entities, Edges: graph.Union(edges), Names: e.Names})
	if err != nil {
		return nil, err
	}
	for silo, guesses := range f.Triples {
		ranked := make([]attacks.Guess, len(pairs))
		for _, guess := range guesses {
			ranked[ranks[guess.Unordered()]] = guess
		}
		f.Triples[silo] = slices.DeleteFunc(ranked, func(g attacks.Guess) bool { return g == attacks.Guess{} })
	}
	return f, nil
}
