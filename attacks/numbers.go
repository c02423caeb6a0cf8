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

func sum(values []float32) (total float32) {
	for _, value := range values {
		total += value
	}
	return total
}

// quantile returns the value that a share of the values lie below, or 0 of none.
func quantile(values []float32, share float64) float32 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1))]
}

// dot returns the product of a pair's rows.
func dot(rows matrix.Matrix, p Pair) float32 {
	return kernel.Dot(rows.Row(int(p.Head)), rows.Row(int(p.Tail)))
}

func lengths(rows matrix.Matrix) []float32 {
	out := make([]float32, rows.Rows)
	for i := range out {
		out[i] = learn.Sqrt(kernel.Dot(rows.Row(i), rows.Row(i)))
	}
	return out
}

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
