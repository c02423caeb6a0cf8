package dp

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A correct sampler fails one check with probability at most falseFailure, over
// the choice of seed. Fewer than 100 are made, so it fails any with under 1e-7.
// The grid and float32 move a draw by about 1e-6 σ, far below every tolerance.
const (
	falseFailure = 1e-9
	sampleSize   = 1 << 21
)

// standardNoise returns what AddGaussian adds to x, in units of σ.
func standardNoise(t *testing.T, x float32, sigma float64, key Secret) []float64 {
	values := slices.Repeat([]float32{x}, sampleSize)
	require.NoError(t, AddGaussian(values, sigma, key))
	noise := make([]float64, len(values))
	for i, y := range values {
		noise[i] = (float64(y) - float64(x)) / sigma
	}
	return noise
}

// Each check returns a p-value, or an upper bound on one, for the hypothesis
// that z holds independent standard normals.
var checks = map[string]func(z []float64) float64{
	"mean": func(z []float64) float64 {
		return beyond(floats.Sum(z) / math.Sqrt(float64(len(z))))
	},
	"variance": func(z []float64) float64 {
		law, squares := distuv.ChiSquared{K: float64(len(z))}, floats.Dot(z, z)
		return 2 * min(law.CDF(squares), law.Survival(squares))
	},
	"shape": kolmogorovSmirnov,
	"tails": tailCounts,
}

// beyond returns the chance that a standard normal is further from 0 than z.
func beyond(z float64) float64 { return math.Erfc(math.Abs(z) / math.Sqrt2) }

// kolmogorovSmirnov applies the Dvoretzky–Kiefer–Wolfowitz inequality.
func kolmogorovSmirnov(z []float64) float64 {
	n, gap := float64(len(z)), 0.0
	for i, x := range slices.Sorted(slices.Values(z)) {
		cdf := distuv.UnitNormal.CDF(x)
		gap = max(gap, cdf-float64(i)/n, float64(i+1)/n-cdf)
	}
	return 2 * math.Exp(-2*n*gap*gap)
}

// tailCounts makes a binomial test at each cut, with Bonferroni's correction.
func tailCounts(z []float64) float64 {
	cuts, least := []float64{2, 3, 3.5, 4, 4.5, 5, 7}, 1.0
	for _, cut := range cuts {
		count := float64(floats.Count(func(x float64) bool { return math.Abs(x) > cut }, z))
		law := distuv.Binomial{N: float64(len(z)), P: beyond(cut)}
		least = min(least, 2*law.CDF(count), 2*law.Survival(count-1))
	}
	return least * float64(len(cuts))
}

// uncorrelated returns a p-value: given a, a·b/‖a‖ is a standard normal if b is
// independent of it.
func uncorrelated(a, b []float64) float64 {
	return beyond(floats.Dot(a, b) / floats.Norm(a, 2))
}

func TestNoiseIsGaussian(t *testing.T) {
	for x, sigma := range map[float32]float64{0: 1, -0.3: 0.05, 1e-20: minSigma, 7: maxSigma} {
		z := standardNoise(t, x, sigma, SecretFromSeed(1))
		for name, check := range checks {
			assert.Greater(t, check(z), falseFailure, "%s at σ = %v", name, sigma)
		}
	}
}

func TestChecksCatchWrongNoise(t *testing.T) {
	z := standardNoise(t, 0, 1, SecretFromSeed(2))
	for name, fault := range map[string]struct {
		distort  func(float64) float64
		caughtBy []string
	}{
		"σ 2% low":      {func(x float64) float64 { return 0.98 * x }, []string{"variance", "shape", "tails"}},
		"σ 2% high":     {func(x float64) float64 { return 1.02 * x }, []string{"variance", "shape", "tails"}},
		"biased by 1%":  {func(x float64) float64 { return x + 0.01 }, []string{"mean", "shape"}},
		"clipped at 4σ": {func(x float64) float64 { return max(-4, min(x, 4)) }, []string{"tails"}},
	} {
		wrong := make([]float64, len(z))
		for i, x := range z {
			wrong[i] = fault.distort(x)
		}
		for _, check := range fault.caughtBy {
			assert.Less(t, checks[check](wrong), falseFailure, "%s, by %s", name, check)
		}
	}
	other := standardNoise(t, 0, 1, SecretFromSeed(3))
	copy(other, z[:2*chunkSize])
	assert.Less(t, uncorrelated(z, other), falseFailure, "two chunks reused")
}

func TestNoiseIsIndependentWithinACall(t *testing.T) {
	z := standardNoise(t, 0, 1, SecretFromSeed(4))
	for _, lag := range []int{1, 2, 256, chunkSize, 2 * chunkSize, sampleSize / 2} {
		var first, second []float64
		for pair := range slices.Chunk(z, 2*lag) {
			first, second = append(first, pair[:lag]...), append(second, pair[lag:]...)
		}
		assert.Greater(t, uncorrelated(first, second), falseFailure, "lag %d", lag)
	}
}

func TestNoiseIsIndependentAcrossCalls(t *testing.T) {
	key := SecretFromSeed(5)
	z := standardNoise(t, 0, 1, key)
	for name, other := range map[string][]float64{
		"seed's bit 32": standardNoise(t, 0, 1, SecretFromSeed(5|1<<32)),
		"seed's bit 63": standardNoise(t, 0, 1, SecretFromSeed(5|1<<63)),
		"derived key":   standardNoise(t, 0, 1, key.Derive()),
		"another σ":     standardNoise(t, 0, 2, key),
	} {
		assert.Greater(t, uncorrelated(z, other), falseFailure, name)
	}
}
