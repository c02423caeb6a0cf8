package learn

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// Principal returns the k unit directions along which the samples have the
// greatest mean square, greatest first, and the root of each mean square. The
// samples are not centred. Directions past the samples' width are zero.
func Principal(samples matrix.Matrix, k int) (directions matrix.Matrix, spreads []float32) {
	width := samples.Cols
	products := matrix.New(width, width)
	kernel.MatMulTN(products, samples, samples)
	moments := mat.NewSymDense(width, nil)
	for i := range width {
		for j := i; j < width; j++ {
			moments.SetSym(i, j, float64(products.Row(i)[j])/float64(max(1, samples.Rows)))
		}
	}
	directions, spreads = matrix.New(k, width), make([]float32, k)
	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		panic("learn: the samples are not finite")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for i := range min(k, width) {
		column := width - 1 - i // eigenvalues ascend
		spreads[i] = float32(math.Sqrt(max(0, eigen.RawValues()[column])))
		for j := range width {
			directions.Row(i)[j] = float32(vectors.At(j, column))
		}
	}
	return directions, spreads
}
