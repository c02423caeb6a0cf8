package kernel

import (
	"fmt"
	"testing"

	"github.com/fedpriv/fedpriv/matrix"
)

// measure runs body, which does the given number of floating-point operations.
func measure(b *testing.B, name string, operations int, body func()) {
	b.Run(name, func(b *testing.B) {
		body() // The first call pays for page faults.
		for b.Loop() {
			body()
		}
		b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	})
}

// BenchmarkVectors counts a root or an activation as one operation.
func BenchmarkVectors(b *testing.B) {
	const n = 256
	table := randomMatrix(1, 16, n)
	x, y, dst := table.Row(0), table.Row(1), make([]float32, n)
	mean, square := make([]float32, n), make([]float32, n)
	rows := []int32{3, 1, 4, 15, 9, 2, 6, 5, 8, 7, 12}
	step := AdamStep{Rate: 1e-3, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, GradientScale: 1}

	measure(b, "Dot", 2*n, func() { Dot(x, y) })
	measure(b, "Dots", 2*n*len(rows), func() { Dots(dst[:len(rows)], x, table.Data, rows) })
	measure(b, "Axpy", 2*n, func() { Axpy(1e-3, x, dst) })
	measure(b, "Combine", 5*n, func() { Combine(dst, 2, x, 3, y) })
	measure(b, "ComplexMul", 3*n, func() { ComplexMul(dst, x, y) })
	measure(b, "ModulusDistance", 7*n/2, func() { ModulusDistance(x, y) })
	measure(b, "Phases", 7*n/2, func() { Phases(dst, x) })
	measure(b, "Adam", 13*n, func() { Adam(dst, x, mean, square, step) })
	measure(b, "GELU", n, func() { copy(dst, x); GELU(dst) })
	measure(b, "Softmax", n, func() { Softmax(dst) })
	measure(b, "LayerNorm", 7*n, func() { LayerNorm(dst, x, y, 1e-12) })
}

func BenchmarkProducts(b *testing.B) {
	for _, c := range []struct {
		form    form
		m, k, n int
	}{
		{plain, 64, 768, 768}, {rightTransposed, 64, 768, 768}, {leftTransposed, 768, 64, 768},
		{plain, 100_000, 256, 64}, {leftTransposed, 256, 100_000, 64},
		{rightTransposed, 1024, 256, 43_000},
		{rightTransposed, 12, 64, 12}, {plain, 12, 12, 64},
	} {
		x, y := c.form.factors(randomMatrix(1, c.m, c.k), randomMatrix(2, c.k, c.n))
		dst := matrix.New(c.m, c.n)
		name := fmt.Sprintf("%s/%dx%dx%d", c.form.name, c.m, c.k, c.n)
		measure(b, name, 2*c.m*c.k*c.n, func() { c.form.multiply(dst, x, y) })
	}
}

func BenchmarkApply(b *testing.B) {
	for _, precision := range precisions() {
		for _, shape := range [][2]int{{768, 768}, {768, 3072}, {3072, 768}} {
			in, out := shape[0], shape[1]
			packed, bias := Pack(randomMatrix(1, out, in), precision), make([]float32, out)
			for _, tokens := range []int{12, 128, 2000} {
				x, dst := randomMatrix(2, tokens, in), matrix.New(tokens, out)
				name := fmt.Sprintf("%s/%dx%dx%d", precisionNames[precision], tokens, in, out)
				measure(b, name, 2*tokens*in*out, func() { packed.Apply(dst, x, bias) })
			}
		}
	}
}

func BenchmarkPack(b *testing.B) {
	weights := randomMatrix(1, 3072, 768)
	for _, precision := range precisions() {
		b.Run(precisionNames[precision], func(b *testing.B) {
			b.SetBytes(4 * int64(len(weights.Data)))
			for b.Loop() {
				Pack(weights, precision)
			}
		})
	}
}
