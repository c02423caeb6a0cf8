package spot

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// fits scores each canary's rows against the silo's secret relation vector.
//
// Once heads and tails are each centred, which removes a translation, every
// model makes a tail's coordinates follow its head's, up to a factor apiece.
// About half of the canaries went in, so their mean product shows those factors.
func fits(rows matrix.Matrix, isComplex bool, canaries []Canary) []float64 {
	if len(canaries) == 0 {
		return nil
	}
	times, coordinates := kernel.Mul, rows.Cols
	if isComplex {
		times, coordinates = kernel.ComplexMulConj, rows.Cols/2
	}
	share, row := 1/float32(len(canaries)), func() []float32 { return make([]float32, rows.Cols) }
	meanHead, meanTail := row(), row()
	for _, c := range canaries {
		kernel.Axpy(share, rows.Row(int(c.Head)), meanHead)
		kernel.Axpy(share, rows.Row(int(c.Tail)), meanTail)
	}
	head, tail, scratch := row(), row(), row()
	product := func(c Canary) []float32 {
		kernel.Combine(head, 1, rows.Row(int(c.Head)), -1, meanHead)
		kernel.Combine(tail, 1, rows.Row(int(c.Tail)), -1, meanTail)
		kernel.Normalize(head)
		kernel.Normalize(tail)
		times(scratch, tail, head)
		return scratch
	}

	relation, meanSquare := row(), float32(0)
	for _, c := range canaries {
		p := product(c)
		kernel.Axpy(share, p, relation)
		meanSquare += share * kernel.Dot(p, p)
	}
	shrink(relation, coordinates, share*meanSquare)
	kernel.Normalize(relation)

	scores := make([]float64, len(canaries))
	for i, c := range canaries {
		scores[i] = float64(kernel.Dot(product(c), relation))
	}
	median := stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(scores)), nil)
	for i := range scores {
		scores[i] -= median
	}
	return scores
}

// shrink draws an estimated relation towards one that treats all coordinates
// alike, as far as their differences could be sampling error of the given
// squared length (James and Stein). Under heavy noise that leaves plain cosine.
func shrink(relation []float32, coordinates int, squaredError float32) {
	var common float32
	for _, x := range relation[:coordinates] {
		common += x / float32(coordinates)
	}
	alike, differences := make([]float32, len(relation)), make([]float32, len(relation))
	for i := range coordinates {
		alike[i] = common
	}
	var kept float32
	if spread := kernel.Combine(differences, 1, relation, -1, alike); spread > squaredError {
		kept = 1 - squaredError/spread
	}
	kernel.Combine(relation, 1, alike, kept, differences)
}
