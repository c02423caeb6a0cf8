package attacks

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// explain writes each unit row as a non-negative mixture of its neighbours, and
// returns them with their weights for scores. Training pulls a row toward the
// rows that it is linked to, so one that is near only by way of them adds nothing.
func explain(rows matrix.Matrix, neighbours [][]match) [][]match {
	const sweeps, ridge = 10, 0.01
	mixtures := make([][]match, len(neighbours))
	parallel.Chunks(len(neighbours), 256, func(lo, hi int) {
		var gram matrix.Matrix
		for row := lo; row < hi; row++ {
			n := len(neighbours[row])
			others, unexplained, mixture := make([]int32, n), make([]float32, n), make([]match, n)
			for i, m := range neighbours[row] {
				others[i], mixture[i].row = m.row, m.row
			}
			kernel.Dots(unexplained, rows.Row(row), rows.Data, others)
			gram.Resize(n, n)
			for i, other := range others {
				kernel.Dots(gram.Row(i), rows.Row(int(other)), rows.Data, others)
			}
			for range sweeps { // coordinate descent
				for i, m := range mixture {
					if step := max(-m.score, (unexplained[i]-ridge*m.score)/(1+ridge)); step != 0 {
						mixture[i].score += step
						kernel.Axpy(-step, gram.Row(i), unexplained)
					}
				}
			}
			mixtures[row] = mixture
		}
	})
	return mixtures
}

// mutualWeight adds the weights that a pair's rows have in each other's mixtures.
func mutualWeight(mixtures [][]match, p Pair) (weight float32) {
	for _, ends := range [...]Pair{p, {p.Tail, p.Head}} {
		for _, m := range mixtures[ends.Head] {
			if m.row == ends.Tail {
				weight += m.score
			}
		}
	}
	return weight
}
