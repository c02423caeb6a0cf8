package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/matrix"
)

// A form is one of the three products, with the way it wants a·b laid out.
type form struct {
	name     string
	multiply func(dst, a, b matrix.Matrix)
	factors  func(a, b matrix.Matrix) (_, _ matrix.Matrix)
}

var (
	plain = form{"MatMul", MatMul,
		func(a, b matrix.Matrix) (_, _ matrix.Matrix) { return a, b }}
	rightTransposed = form{"MatMulNT", MatMulNT,
		func(a, b matrix.Matrix) (_, _ matrix.Matrix) { return a, transposeOf(b) }}
	leftTransposed = form{"MatMulTN", MatMulTN,
		func(a, b matrix.Matrix) (_, _ matrix.Matrix) { return transposeOf(a), b }}
	forms = []form{plain, rightTransposed, leftTransposed}

	precisionNames = []string{Float32: "float32", BFloat16: "bfloat16"}
)

func precisions() []Precision {
	if HasBFloat16() {
		return []Precision{Float32, BFloat16}
	}
	return []Precision{Float32}
}

func randomMatrix(seed uint64, rows, cols int) matrix.Matrix {
	random, m := rand.New(rand.NewPCG(seed, 0)), matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = 2*random.Float32() - 1
	}
	return m
}

func transposeOf(m matrix.Matrix) matrix.Matrix {
	t := matrix.New(m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.Data[j*m.Rows+i] = v
		}
	}
	return t
}

// drawFactors draws shapes around the sizes of tiles, strips and panels, with
// at most one dimension long enough for several blocks, panels or sections.
func drawFactors(t *rapid.T) (a, b matrix.Matrix) {
	short := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(panelWidth-2, panelWidth+9))
	shape := []int{short.Draw(t, "m"), short.Draw(t, "k"), short.Draw(t, "n")}
	long := [][]int{{blockRows}, {panelDepth, 2 * panelDepth, 2 * sectionDepth}, {2 * panelWidth}}
	if i := rapid.IntRange(-1, 2).Draw(t, "long dimension"); i >= 0 {
		shape[i] = rapid.SampledFrom(long[i]).Draw(t, "edge") + rapid.IntRange(-1, 7).Draw(t, "past the edge")
	}
	if shape[1] > panelDepth/2 {
		shape[0] %= 14 // The reference is slow.
	}
	seed := rapid.Uint64().Draw(t, "seed")
	return randomMatrix(seed, shape[0], shape[1]), randomMatrix(seed+1, shape[1], shape[2])
}

// requireProduct checks what compute writes against a·b + bias in float64.
func requireProduct(t *rapid.T, a, b matrix.Matrix, bias []float32, compute func(dst matrix.Matrix)) {
	want, columns := matrix.New(a.Rows, b.Cols), transposeOf(b)
	for i := range a.Rows {
		for j := range b.Cols {
			var sum float64
			if bias != nil {
				sum = float64(bias[j])
			}
			column := columns.Row(j)
			for k, v := range a.Row(i) {
				sum += float64(v) * float64(column[k])
			}
			want.Row(i)[j] = float32(sum)
		}
	}
	got := randomMatrix(0, a.Rows, b.Cols)
	fenced(t, func(v ...[]float32) { compute(matrix.Matrix{Rows: got.Rows, Cols: got.Cols, Data: v[0]}) }, got.Data)
	requireClose(t, want.Data, got.Data, 3e-7*float64(a.Cols), 1e-6)
}

func TestProductsMatchANaiveLoop(t *testing.T) {
	for _, form := range forms {
		t.Run(form.name, func(t *testing.T) {
			checkEachLevel(t, func(t *rapid.T) {
				a, b := drawFactors(t)
				x, y := form.factors(a, b)
				requireProduct(t, a, b, nil, func(dst matrix.Matrix) { form.multiply(dst, x, y) })
			})
		})
	}
}

// roundedToBFloat16 rounds to the nearest, and ties to even.
func roundedToBFloat16(m matrix.Matrix) matrix.Matrix {
	m = m.Clone()
	for i, v := range m.Data {
		bits := math.Float32bits(v)
		m.Data[i] = math.Float32frombits((bits + 0x7fff + bits>>16&1) &^ 0xffff)
	}
	return m
}

func TestApplyMatchesANaiveLoop(t *testing.T) {
	for precision, name := range precisionNames {
		t.Run(name, func(t *testing.T) {
			checkEachLevel(t, func(t *rapid.T) {
				x, weights := drawFactors(t)
				var bias []float32
				if rapid.Bool().Draw(t, "bias") {
					bias = randomMatrix(3, 1, weights.Cols).Data
				}
				packed := Pack(transposeOf(weights), Precision(precision))
				a, b := x, weights
				if Precision(precision) == BFloat16 && HasBFloat16() {
					a, b = roundedToBFloat16(a), roundedToBFloat16(b)
				}
				requireProduct(t, a, b, bias, func(dst matrix.Matrix) { packed.Apply(dst, x, bias) })
			})
		})
	}
}

func TestApplyGivesARowTheSameBitsInAnyBatch(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		x, bias := randomMatrix(1, blockRows+11, 2*panelDepth+3), randomMatrix(2, 1, 70).Data
		for _, precision := range precisions() {
			packed := Pack(randomMatrix(3, len(bias), x.Cols), precision)
			all := matrix.New(x.Rows, len(bias))
			packed.Apply(all, x, bias)
			for rows := 1; rows <= 13; rows++ {
				some := matrix.New(rows, len(bias))
				packed.Apply(some, x.Slice(x.Rows-rows, x.Rows), bias)
				require.Equal(t, all.Slice(x.Rows-rows, x.Rows), some)
			}
		}
	})
}

func TestProductsGiveTheSameBitsOnAnyCoresAndToConcurrentCallers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, shape := range [][3]int{{blockRows + 5, 100, 150}, {20, 5*sectionDepth + 1, 70}} {
		for _, form := range forms {
			a, b := form.factors(randomMatrix(1, shape[0], shape[1]), randomMatrix(2, shape[1], shape[2]))
			want := matrix.New(shape[0], shape[2])
			runtime.GOMAXPROCS(1)
			form.multiply(want, a, b)

			runtime.GOMAXPROCS(5)
			var callers sync.WaitGroup
			for range 3 {
				callers.Go(func() {
					got := matrix.New(want.Rows, want.Cols)
					form.multiply(got, a, b)
					assert.Equal(t, want, got, form.name)
				})
			}
			callers.Wait()
		}
	}
}

func TestProductsRefuseShapesThatDoNotFit(t *testing.T) {
	square, packed := matrix.New(3, 3), Pack(matrix.New(3, 3), Float32)
	truncated := matrix.Matrix{Rows: 3, Cols: 3, Data: make([]float32, 8)}
	for _, bad := range []matrix.Matrix{matrix.New(2, 3), matrix.New(3, 2), truncated} {
		for _, form := range forms {
			assert.Panics(t, func() { form.multiply(bad, square, square) })
			assert.Panics(t, func() { form.multiply(square.Clone(), bad, square) })
			assert.Panics(t, func() { form.multiply(square.Clone(), square, bad) })
		}
		assert.Panics(t, func() { packed.Apply(bad, square, nil) })
		assert.Panics(t, func() { packed.Apply(square, bad, nil) })
	}
	assert.Panics(t, func() { packed.Apply(square.Clone(), square, make([]float32, 2)) })
	assert.Panics(t, func() { Pack(truncated, Float32) })
}
