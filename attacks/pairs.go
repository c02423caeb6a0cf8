package attacks

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// pairsAmong returns, once each and in order, the pairs of the given entities
// with those of their first depth matches that score at least floor.
func pairsAmong(entities []int32, matches [][]match, depth int, floor float32) []Pair {
	var pairs []Pair
	for _, entity := range entities {
		for _, m := range matches[entity][:min(depth, len(matches[entity]))] {
			if m.score >= floor {
				pairs = append(pairs, Pair{entity, m.row})
			}
		}
	}
	return distinct(pairs)
}

// distinct returns the unordered pairs among the lists, in order.
func distinct(lists ...[]Pair) []Pair {
	var edges []graph.Edge // which sort several times as fast as pairs do
	for _, list := range lists {
		for _, p := range list {
			edges = append(edges, graph.NewEdge(p.Head, p.Tail))
		}
	}
	edges = graph.Union(edges)
	pairs := make([]Pair, len(edges))
	for i, edge := range edges {
		pairs[i] = PairOf(edge)
	}
	return pairs
}

// rank orders items by the score of their index, highest first.
func rank[T any](items []T, score func(i int) float32) []T {
	order := make([]match, len(items))
	parallel.Chunks(len(items), 1024, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			order[i] = match{int32(i), score(i)}
		}
	})
	slices.SortFunc(order, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.row, b.row)
	})
	ranked := make([]T, len(items))
	for i, m := range order {
		ranked[i] = items[m.row]
	}
	return ranked
}
