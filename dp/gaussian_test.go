package dp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
)

func anySigma(t *rapid.T) float64 {
	return rapid.Float64Range(minSigma, maxSigma).Draw(t, "sigma")
}

func anyValue(t *rapid.T, sigma float64) float32 {
	nearSigma := rapid.Float32Range(float32(-4*sigma), float32(4*sigma))
	extreme := rapid.SampledFrom([]float32{math.MaxFloat32, -math.MaxFloat32, -math.SmallestNonzeroFloat32})
	return rapid.OneOf(nearSigma, extreme, rapid.Float32()).Draw(t, "x")
}

func TestOutputsLieOnTheGrid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sigma := anySigma(t)
		step := gridStep(sigma)
		require.True(t, sigma/0x1p21 < step && step <= sigma/0x1p20)

		values := slices.Repeat([]float32{anyValue(t, sigma)}, 200)
		require.NoError(t, AddGaussian(values, sigma, SecretFromSeed(1)))
		for _, y := range values {
			require.Zero(t, math.Mod(float64(y), step), "%v", y)
		}
	})
}

// The formula in AddGaussian's comment is evaluated here with no shortcut.
func TestOutputIsTheRoundedExactSum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sigma := anySigma(t)
		x, step := anyValue(t, sigma), gridStep(sigma)
		z := rapid.Float64Range(-tailCut+0.01, tailCut-0.01).Draw(t, "z")
		p := drawPoint(aimAt(z, 0))
		exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

		sum := exact(p.u)
		sum.Mul(sum, exact(p.width)).Add(sum, exact(p.left))
		sum.Mul(sum, exact(p.sign*sigma)).Add(sum, exact(float64(x))).Quo(sum, exact(step))
		if sum.Denom().Cmp(big.NewInt(2)) == 0 {
			t.Skip("a tie, which real noise gives with probability 0")
		}
		sum.Add(sum, exact(0.5))
		sum.SetInt(new(big.Int).Div(sum.Num(), sum.Denom()))
		want, _ := sum.Mul(sum, exact(step)).Float32()

		got := []float32{x}
		addOnGrid(got, sigma, aimAt(z, 0))
		require.Equal(t, math.Float32bits(want), math.Float32bits(got[0]))
	})
}

func TestZeroHidesTheInputsSign(t *testing.T) {
	for _, x := range []float64{0, math.Copysign(0, -1), 1e-30, -1e-30} {
		values := []float32{float32(x)}
		addOnGrid(values, 1, aimAt(-1e-9, 0))
		assert.Zero(t, math.Float32bits(values[0]), "%v", x)
	}
}

// A value stays at 0 with probability under 2⁻²¹, so the chance that any of
// these does so three times is under 2⁻⁴⁶.
func TestEveryValueGetsNoise(t *testing.T) {
	for _, n := range []int{0, 1, chunkSize - 1, chunkSize, 2*chunkSize + 1} {
		values := make([]float32, n)
		moved := make([]bool, n)
		for seed := range uint64(3) {
			clear(values)
			require.NoError(t, AddGaussian(values, 1, SecretFromSeed(seed)))
			for i, y := range values {
				moved[i] = moved[i] || y != 0
			}
		}
		assert.Equal(t, -1, slices.Index(moved, false), "of %d values", n)
	}
}

func TestSameBitsAtAnyThreadCount(t *testing.T) {
	noised := func(threads int) []float32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		values := make([]float32, 9*chunkSize+5)
		require.NoError(t, AddGaussian(values, 0.1, SecretFromSeed(1)))
		return values
	}
	for _, threads := range []int{2, 3, 16} {
		assert.True(t, slices.Equal(noised(1), noised(threads)), "%d threads", threads)
	}
}

func TestZeroSigmaChangesNothing(t *testing.T) {
	values := []float32{0.1, -1e-40, math.MaxFloat32}
	require.NoError(t, AddGaussian(values, 0, NewSecret()))
	assert.Equal(t, []float32{0.1, -1e-40, math.MaxFloat32}, values)
}

func TestBadSigmaIsRefused(t *testing.T) {
	for _, sigma := range []float64{-1, math.NaN(), math.Inf(1), math.Inf(-1), minSigma / 2, maxSigma * 2} {
		values := []float32{1, 2}
		err := AddGaussian(values, sigma, NewSecret())
		require.ErrorContains(t, err, "sigma is")
		assert.True(t, input.Is(err))
		assert.Equal(t, []float32{1, 2}, values)
	}
}

func TestNonFiniteValueIsRefused(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, sigma := range []float64{0, 1} {
			values := append(make([]float32, 20000), float32(bad))
			err := AddGaussian(values, sigma, NewSecret())
			require.ErrorContains(t, err, "value 20000 is")
			assert.True(t, input.Is(err))
			assert.Equal(t, make([]float32, 20000), values[:20000])
		}
	}
}

func BenchmarkAddGaussian(b *testing.B) {
	values := make([]float32, 1<<22)
	for i := range values {
		values[i] = 2*rand.Float32() - 1
	}
	for b.Loop() {
		require.NoError(b, AddGaussian(values, 0.05, NewSecret()))
	}
	b.ReportMetric(float64(b.N*len(values))/b.Elapsed().Seconds()/1e6, "Mvalues/s")
}
