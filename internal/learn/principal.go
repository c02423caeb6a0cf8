package learn

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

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
	// The solver walks down columns. At a stride of 256 they would all fall in one cache set.
	stride := width + 8
	moments := blas64.Symmetric{Uplo: blas.Upper, N: width, Stride: stride, Data: make([]float64, width*stride)}
	for i := range width {
		for j, product := range products.Row(i) {
			moments.Data[i*stride+j] = float64(product) / float64(max(1, samples.Rows))
		}
	}
	values, work := make([]float64, width), make([]float64, 64*width)
	if !lapack64.Syev(lapack.EVCompute, moments, values, work, len(work)) {
		panic("learn: the samples are not finite")
	}
	directions, spreads = matrix.New(k, width), make([]float32, k)
	for i := range min(k, width) {
		column := width - 1 - i // eigenvalues ascend
		spreads[i] = float32(math.Sqrt(max(0, values[column])))
		for j := range width {
			directions.Row(i)[j] = float32(moments.Data[j*stride+column])
		}
	}
	return directions, spreads
}
