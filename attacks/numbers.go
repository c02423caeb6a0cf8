package attacks

import (
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// tiny keeps a zero from dividing.
const tiny = 1e-12

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

// damp leaves small values as they are and takes the root of large ones, so that
// a feature stays near the range that a classifier has seen.
func damp(x float32) float32 { return x / learn.Sqrt(1+max(x, -x)) }

func bit(set bool) float32 {
	if set {
		return 1
	}
	return 0
}

// standardise measures values from their median in quartile ranges, in place.
func standardise(values []float32) []float32 {
	middle, width := quantile(values, 0.5), quantile(values, 0.75)-quantile(values, 0.25)
	for i, value := range values {
		values[i] = damp((value - middle) / (width + 1e-6))
	}
	return values
}

func oneRow(values []float32) matrix.Matrix {
	return matrix.Matrix{Rows: 1, Cols: len(values), Data: values}
}

func sum(values []float32) (total float32) {
	for _, value := range values {
		total += value
	}
	return total
}

// quantile returns the value that a share of the values lie below, or 0 of none. Of very many, it reads a sample.
func quantile(values []float32, share float64) float32 {
	if len(values) == 0 {
		return 0
	}
	sorted := learn.Thin(values, 1<<17)
	slices.Sort(sorted)
	return sorted[int(share*float64(len(sorted)-1))]
}

// dot returns the product of a pair's rows.
func dot(rows matrix.Matrix, p Pair) float32 {
	return kernel.Dot(rows.Row(int(p.Head)), rows.Row(int(p.Tail)))
}

func length(x []float32) float32 { return learn.Sqrt(kernel.Dot(x, x)) }

// project returns the product of each row with each axis.
func project(rows, axes matrix.Matrix) matrix.Matrix {
	out, packed := matrix.New(rows.Rows, axes.Rows), kernel.Pack(axes, kernel.Float32)
	parallel.Chunks(rows.Rows, 1024, func(lo, hi int) { packed.Apply(out.Slice(lo, hi), rows.Slice(lo, hi), nil) })
	return out
}

func mean(rows matrix.Matrix) []float32 {
	sum := make([]float32, rows.Cols)
	for i := range rows.Rows {
		kernel.Axpy(1/float32(rows.Rows), rows.Row(i), sum)
	}
	return sum
}

func centre(rows matrix.Matrix, middle []float32) {
	parallel.For(rows.Rows, func(i int) { kernel.Axpy(-1, middle, rows.Row(i)) })
}

func normalize(rows matrix.Matrix) {
	parallel.For(rows.Rows, func(i int) { kernel.Normalize(rows.Row(i)) })
}

// spread returns at most limit of the numbers below n, evenly spaced.
func spread(n, limit int) []int32 {
	picks := make([]int32, min(n, limit))
	for i := range picks {
		picks[i] = int32(int64(i) * int64(n) / int64(len(picks)))
	}
	return picks
}
