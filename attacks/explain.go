package attacks

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// explain writes each of the given unit rows as a non-negative mixture of its
// matches, and returns those with their weights for scores. Training pulls a row
// toward the rows that it is linked to, so one that is near only by way of them adds nothing.
func explain(rows matrix.Matrix, entities []int32, matches [][]match) [][]match {
	mixtures := make([][]match, len(matches))
	parallel.Chunks(len(entities), 256, func(lo, hi int) {
		var gram matrix.Matrix
		for _, entity := range entities[lo:hi] {
			others := rowsOf(matches[entity])
			products := make([]float32, len(others))
			kernel.Dots(products, rows.Row(int(entity)), rows.Data, others)
			gram.Resize(len(others), len(others))
			for i, other := range others {
				kernel.Dots(gram.Row(i), rows.Row(int(other)), rows.Data, others)
			}
			for i, weight := range mix(gram, products, 10) {
				if weight > 0 {
					mixtures[entity] = append(mixtures[entity], match{others[i], weight})
				}
			}
		}
	})
	return mixtures
}

// mix returns the non-negative weights with which unit vectors come nearest to a
// target, by coordinate descent. It takes their products with each other and
// with the target, and overwrites the latter.
func mix(gram matrix.Matrix, products []float32, sweeps int) []float32 {
	const ridge = 0.01
	weights := make([]float32, len(products))
	for range sweeps {
		for i, weight := range weights {
			if step := max(-weight, (products[i]-ridge*weight)/(1+ridge)); step != 0 {
				weights[i] += step
				kernel.Axpy(-step, gram.Row(i), products)
			}
		}
	}
	return weights
}

func rowsOf(list []match) []int32 {
	rows := make([]int32, len(list))
	for i, m := range list {
		rows[i] = m.row
	}
	return rows
}
