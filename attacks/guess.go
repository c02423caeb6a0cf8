package attacks

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/internal/parallel"
)

// nearPairs returns each pair once in which one is among the other's first
// depth neighbours, at a score of at least floor.
func nearPairs(neighbours [][]match, depth int, floor float32) []Pair {
	near := func(row int32) []match { return neighbours[row][:min(depth, len(neighbours[row]))] }
	var pairs []Pair
	for row := range int32(len(neighbours)) {
		for _, m := range near(row) {
			if m.score >= floor && (row < m.row || !slices.Contains(near(m.row), match{row, m.score})) {
				pairs = append(pairs, Pair{row, m.row})
			}
		}
	}
	return pairs
}

// rank orders pairs by the score of their index, highest first.
func rank(pairs []Pair, score func(i int) float32) []Pair {
	order := make([]match, len(pairs))
	parallel.Chunks(len(pairs), 1024, func(lo, hi int) {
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
	ranked := make([]Pair, len(pairs))
	for i, m := range order {
		ranked[i] = pairs[m.row]
	}
	return ranked
}
