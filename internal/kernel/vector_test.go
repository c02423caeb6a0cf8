package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var testStep = AdamStep{Rate: 0.01, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, GradientScale: 0.5}

// A vectorCase calls one function on vectors of the same length.
type vectorCase struct {
	name    string
	vectors int
	complex bool
	call    func(v [][]float32) float32
}

func void(call func(v [][]float32)) func([][]float32) float32 {
	return func(v [][]float32) float32 { call(v); return 0 }
}

var vectorCases = []vectorCase{
	{"Dot", 2, false, func(v [][]float32) float32 { return Dot(v[0], v[1]) }},
	{"Axpy", 2, false, void(func(v [][]float32) { Axpy(-0.3, v[1], v[0]) })},
	{"Scale", 1, false, void(func(v [][]float32) { Scale(1.7, v[0]) })},
	{"Combine", 3, false, func(v [][]float32) float32 { return Combine(v[0], 0.7, v[1], -1.3, v[2]) }},
	{"Mul", 3, false, void(func(v [][]float32) { Mul(v[0], v[1], v[2]) })},
	{"Prefetch", 1, false, void(func(v [][]float32) { Prefetch(v[0]) })},
	{"ComplexMul", 3, true, void(func(v [][]float32) { ComplexMul(v[0], v[1], v[2]) })},
	{"ComplexMulConj", 3, true, void(func(v [][]float32) { ComplexMulConj(v[0], v[1], v[2]) })},
	{"ModulusDistance", 2, true, func(v [][]float32) float32 { return ModulusDistance(v[0], v[1]) }},
	{"Phases", 2, true, void(func(v [][]float32) { Phases(v[0], v[1]) })},
	{"ReLU", 1, false, void(func(v [][]float32) { ReLU(v[0]) })},
	{"Gate", 2, false, void(func(v [][]float32) { Gate(v[0], v[1]) })},
	{"GELU", 1, false, void(func(v [][]float32) { GELU(v[0]) })},
	{"Softmax", 1, false, func(v [][]float32) float32 { return Softmax(v[0]) }},
	{"LayerNorm", 3, false, void(func(v [][]float32) { LayerNorm(v[0], v[1], v[2], 0.5) })},
	{"Adam", 4, false, void(func(v [][]float32) {
		Mul(v[3], v[2], v[2]) // The running square is never less than the mean's.
		Adam(v[0], v[1], v[2], v[3], testStep)
	})},
}

// lengths favours the places where one of the assembly's loops hands over to the next.
var lengths = rapid.OneOf(rapid.IntRange(0, 150), rapid.Custom(func(t *rapid.T) int {
	return 8*rapid.IntRange(1, 40).Draw(t, "vectors") + rapid.IntRange(-1, 1).Draw(t, "tail")
}))

// drawVector mixes ordinary values with zeros, ones and numbers that underflow.
func drawVector(t *rapid.T, n int) []float32 {
	seed := rapid.Uint64().Draw(t, "seed")
	v, dice := randomMatrix(seed, 1, n).Data, randomMatrix(^seed, 1, n).Data
	edges := []float32{0, float32(math.Copysign(0, -1)), 1, -1, 1e-10, -1e-25, math.SmallestNonzeroFloat32}
	threshold := rapid.SampledFrom([]float32{-1, 0, 1}).Draw(t, "edge threshold")
	for i := range v {
		if dice[i] < threshold {
			v[i] = edges[int((v[i]+1)*1000)%len(edges)]
		}
	}
	return v
}

// requireTwin runs c at the current level and in plain Go. The first vector,
// which is the one written, also serves as vector number alias.
func (c vectorCase) requireTwin(t require.TestingT, got [][]float32, alias int) {
	run := func(vectors [][]float32) (result float32) {
		fenced(t, func(v ...[]float32) {
			v = slices.Clone(v)
			v[alias] = v[0]
			result = c.call(v)
		}, vectors...)
		return result
	}
	var want [][]float32
	for _, v := range got {
		want = append(want, slices.Clone(v))
	}
	var wantResult float32
	atLevel(portable, func() { wantResult = run(want) })
	relative := 1e-5
	if c.name == "ModulusDistance" {
		relative = 1e-4
	}
	requireClose(t, []float32{wantResult}, []float32{run(got)}, 1e-7*float64(len(got[0])), relative)
	for i := range want {
		requireClose(t, want[i], got[i], 1e-6, 1e-6)
	}
}

func TestEveryKernelMatchesItsTwin(t *testing.T) {
	for _, c := range vectorCases {
		t.Run(c.name, func(t *testing.T) {
			checkEachLevel(t, func(t *rapid.T) {
				n := lengths.Draw(t, "n")
				if c.complex {
					n *= 2
				}
				vectors := make([][]float32, c.vectors)
				for i := range vectors {
					vectors[i] = drawVector(t, n)
				}
				c.requireTwin(t, vectors, rapid.IntRange(0, min(2, c.vectors-1)).Draw(t, "alias"))
			})
		})
	}
}

// The twins share their wrappers with the assembly, so the wrappers' cuts need a
// check of their own: a long call must do what short ones do.
func TestLongVectorsAreCoveredOnce(t *testing.T) {
	const n, piece = 2*maxRun + 37, 1000
	for _, c := range vectorCases {
		if c.complex || c.name == "Softmax" || c.name == "LayerNorm" {
			continue // These take one row, and are not cut.
		}
		whole, pieces := randomMatrix(1, c.vectors, n), randomMatrix(1, c.vectors, n)
		v := make([][]float32, c.vectors)
		var want float32
		for lo := 0; lo < n; lo += piece {
			for i := range v {
				v[i] = pieces.Row(i)[lo:min(n, lo+piece)]
			}
			want += c.call(v)
		}
		for i := range v {
			v[i] = whole.Row(i)
		}
		requireClose(t, []float32{want}, []float32{c.call(v)}, 1e-3, 1e-5)
		require.True(t, slices.Equal(pieces.Data, whole.Data), c.name)
	}
}

func zeroVectors(count, n int) [][]float32 {
	v := make([][]float32, count)
	for i := range v {
		v[i] = make([]float32, n, 2*n)
	}
	return v
}

func TestLengthsThatDoNotFitPanic(t *testing.T) {
	for _, c := range vectorCases {
		if c.complex {
			assert.Panics(t, func() { c.call(zeroVectors(c.vectors, 7)) }, c.name)
		}
		for i := 0; c.vectors > 1 && i < c.vectors; i++ {
			for _, n := range []int{6, 10} {
				v := zeroVectors(c.vectors, 8)
				v[i] = v[i][:n]
				assert.Panics(t, func() { c.call(v) }, c.name)
			}
		}
	}
	x, table := make([]float32, 4), make([]float32, 11, 16)
	for _, rows := range [][]int32{{-1}, {2}, {math.MaxInt32}, {0, 1}, {}} {
		assert.Panics(t, func() { Dots(make([]float32, 1), x, table, rows) }, "rows %v", rows)
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		for _, c := range vectorCases {
			v := zeroVectors(c.vectors, 100)
			assert.Zero(t, testing.AllocsPerRun(5, func() { c.call(v) }), c.name)
		}
		assert.Zero(t, testing.AllocsPerRun(5, func() {
			var x, out [2]float32 // These must stay on the stack.
			Dots(out[:], x[:], x[:], []int32{0, 0})
		}))
	})
}

func TestDotsEqualsDotOnEachRow(t *testing.T) {
	checkEachLevel(t, func(t *rapid.T) {
		n := lengths.Draw(t, "n")
		x, table := drawVector(t, n), drawVector(t, 5*n)
		rows := rapid.SliceOf(rapid.Int32Range(0, 4)).Draw(t, "rows")
		rows = slices.Repeat(rows, rapid.SampledFrom([]int{1, 99}).Draw(t, "repeats"))
		want, got := make([]float32, len(rows)), make([]float32, len(rows))
		for i, row := range rows {
			want[i] = Dot(x, table[int(row)*n:][:n])
		}
		fenced(t, func(v ...[]float32) { Dots(v[0], v[1], v[2], rows) }, got, x, table)
		require.Equal(t, want, got)
	})
}

func TestKnownValues(t *testing.T) {
	type vectors = [][]float32
	known := map[string]struct {
		in     vectors
		first  []float32
		result float32
	}{
		"Dot":             {vectors{{1, 2, 3, 4, 5}, {5, 4, 3, 2, -1}}, []float32{1, 2, 3, 4, 5}, 25},
		"Axpy":            {vectors{{1, 2}, {10, -10}}, []float32{-2, 5}, 0},
		"Scale":           {vectors{{10, -1}}, []float32{17, -1.7}, 0},
		"Combine":         {vectors{{9, 9}, {1, 1}, {-1, 0}}, []float32{2, 0.7}, 4.49},
		"Mul":             {vectors{{9, 9}, {2, 3}, {4, -5}}, []float32{8, -15}, 0},
		"Prefetch":        {vectors{{1}}, []float32{1}, 0},
		"ComplexMul":      {vectors{{9, 9}, {1, 2}, {3, 4}}, []float32{-5, 10}, 0},
		"ComplexMulConj":  {vectors{{9, 9}, {1, 2}, {3, 4}}, []float32{11, 2}, 0},
		"ModulusDistance": {vectors{{4, 7, 5, 7}, {1, 7, 1, 7}}, []float32{4, 7, 5, 7}, 5},
		"Phases":          {vectors{{9, 9, 9, 9}, {3, 0, -4, 0}}, []float32{0.6, 0, -0.8, 0}, 0},
		"ReLU":            {vectors{{-1, 0, 2, -infinity}}, []float32{0, 0, 2, 0}, 0},
		"Gate":            {vectors{{5, 6, -7}, {-1, 0, 2}}, []float32{0, 0, -7}, 0},
		"GELU":            {vectors{{1, -1, 1e30, -1e30}}, []float32{0.8413447, -0.1586553, 1e30, 0}, 0},
		"Softmax":         {vectors{{-900, -infinity, -900}}, []float32{0.5, 0, 0.5}, math.Ln2 - 900},
		"LayerNorm":       {vectors{{4, 5, 5, 6}, {2, 2, 2, 3}, {0, 1, 0, 1}}, []float32{-2, 1, 0, 4}, 0},
		"Adam":            {vectors{{1}, {4}, {0}, {0}}, []float32{1 - 0.01*0.2/0.06324555}, 0},
	}
	atEachLevel(t, func(t *testing.T) {
		for _, c := range vectorCases {
			t.Run(c.name, func(t *testing.T) {
				var v vectors
				for _, in := range known[c.name].in {
					v = append(v, slices.Clone(in))
				}
				requireClose(t, []float32{known[c.name].result}, []float32{c.call(v)}, 0, 1e-4)
				requireClose(t, known[c.name].first, v[0], 1e-6, 1e-6)
			})
		}
	})
}

func TestNormalize(t *testing.T) {
	x, zero := []float32{3, -4}, []float32{0, 0}
	Normalize(x)
	Normalize(zero)
	requireClose(t, []float32{0.6, -0.8}, x, 1e-7, 0)
	assert.Equal(t, []float32{0, 0}, zero)
}

func TestNaNIsNotHidden(t *testing.T) {
	isNaN := func(v float32) bool { return math.IsNaN(float64(v)) }
	atEachLevel(t, func(t *testing.T) {
		for _, c := range vectorCases {
			v := zeroVectors(c.vectors, 20)
			for i := range v {
				v[i][3] = nan
			}
			assert.True(t, isNaN(c.call(v)) || isNaN(v[0][3]), c.name)
		}
	})
}
