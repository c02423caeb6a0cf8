package attacks

import (
	"cmp"
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// searchBudget is the most pairs of rows that one search compares.
const searchBudget = 8_000_000_000

// A match is a row and its product with a query.
type match struct {
	row   int32
	score float32
}

// search returns the k rows with the greatest product with each query, best first.
func search(ctx context.Context, queries, rows matrix.Matrix, k int) [][]match {
	const tile = 512
	best := make([][]match, queries.Rows)
	parallel.Chunks(queries.Rows, tile, func(lo, hi int) {
		var products matrix.Matrix
		for first := 0; first < rows.Rows && ctx.Err() == nil; first += tile {
			block := rows.Slice(first, min(rows.Rows, first+tile))
			products.Resize(hi-lo, block.Rows)
			kernel.MatMulNT(products, queries.Slice(lo, hi), block)
			for q := lo; q < hi; q++ {
				for j, score := range products.Row(q - lo) {
					if len(best[q]) < k || score > best[q][k-1].score {
						best[q] = insert(best[q], match{int32(first + j), score}, k)
					}
				}
			}
		}
	})
	return best
}

// insert puts m into a list that is in order, over its last if it holds k.
func insert(list []match, m match, k int) []match {
	if len(list) < k {
		list = append(list, m)
	}
	i := len(list) - 1
	for ; i > 0 && list[i-1].score < m.score; i-- {
		list[i] = list[i-1]
	}
	list[i] = m
	return list
}

// spread returns at most limit of the numbers below n, evenly spaced.
func spread(n, limit int) []int32 {
	picks := make([]int32, min(n, limit))
	for i := range picks {
		picks[i] = int32(i * n / len(picks))
	}
	return picks
}

type guess struct {
	Pair
	score float32
}

// rank returns the guessed pairs, best first.
func rank(guesses []guess) []Pair {
	slices.SortFunc(guesses, func(a, b guess) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return a.Compare(b.Pair)
	})
	pairs := make([]Pair, len(guesses))
	for i, g := range guesses {
		pairs[i] = g.Pair
	}
	return pairs
}
