package dp

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
)

var accountants = []Accountant{PLD, RDP}

func logUniform(t *rapid.T, name string, lo, hi float64) float64 {
	share := float64(rapid.IntRange(0, 1000).Draw(t, name)) / 1000
	return min(lo*math.Pow(hi/lo, share), hi)
}

// checkMonotone changes one setting in the direction that reveals more.
func checkMonotone(t *rapid.T, a Accountant, g Gaussian, delta, tolerance float64) {
	before := epsilonOf(t, a, delta, g)
	by := logUniform(t, "factor", 1.01, 1.5)
	var more []Event
	switch rapid.IntRange(0, 4).Draw(t, "change") {
	case 0:
		g.NoiseMultiplier /= by
	case 1:
		g.SampleRate = min(g.SampleRate*by, 1)
	case 2:
		g.Steps = int(math.Ceil(float64(g.Steps) * by))
	case 3:
		delta /= by
	case 4:
		more = append(more, Pure{by - 1})
	}
	require.GreaterOrEqual(t, epsilonOf(t, a, delta, append(more, g)...), before*(1-tolerance))
}

func TestPLDIsMonotone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := Gaussian{logUniform(t, "noise", 2, 30), logUniform(t, "rate", 0.01, 1), int(logUniform(t, "steps", 1, 50))}
		checkMonotone(t, PLD, g, logUniform(t, "delta", 1e-10, 1e-2), 1e-3)
	})
}

func TestRDPIsMonotone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := Gaussian{logUniform(t, "noise", 0.02, 1e3), logUniform(t, "rate", 1e-6, 1), int(logUniform(t, "steps", 1, 1e6))}
		checkMonotone(t, RDP, g, logUniform(t, "delta", 1e-29, maxDelta), 1e-4)
	})
}

func TestAnalyticSigmaAndEpsilonAreInverses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		epsilon, delta := logUniform(t, "epsilon", minEpsilon, 1000), logUniform(t, "delta", minDelta, 0.1)
		sigma, err := AnalyticSigma(epsilon, delta)
		require.NoError(t, err)
		back, err := AnalyticEpsilon(sigma, delta)
		require.NoError(t, err)
		require.InEpsilon(t, epsilon, back, 1e-6)

		less, err := AnalyticSigma(1.01*epsilon, delta)
		require.NoError(t, err)
		require.Less(t, less, sigma)
	})
}

// Sampling all but a trillionth takes the transform's path to a known answer.
func TestPLDBoundsTheExactGaussianClosely(t *testing.T) {
	for _, g := range []Gaussian{{0.05, 1, 3}, {2, 1, 1}, {10, 1, 400}, {1e5, 1, 10_000}} {
		nearly := Gaussian{g.NoiseMultiplier, 1 - 1e-12, g.Steps}
		for _, delta := range []float64{1e-5, 1e-15, minDelta} {
			exact, err := AnalyticEpsilon(g.NoiseMultiplier/math.Sqrt(float64(g.Steps)), delta)
			require.NoError(t, err)
			assert.InEpsilon(t, exact, epsilonOf(t, PLD, delta, g), 1e-9)

			got := epsilonOf(t, PLD, delta, nearly)
			assert.GreaterOrEqual(t, got, exact, "%v at δ = %v", g, delta)
			assert.Less(t, got, 1.002*exact, "%v at δ = %v", g, delta)

			back, err := PLD.Delta(exact, nearly)
			require.NoError(t, err)
			assert.GreaterOrEqual(t, back, delta, "%v", g)
			assert.Less(t, back, 1.2*delta, "%v", g)
		}
	}
}

// Adding a record seldom decides ε, so a mistake there would hide in the maximum.
func TestEachDirectionBoundsItsExactDelta(t *testing.T) {
	const sigma, q = 0.8, 0.3
	for _, epsilon := range []float64{0, 0.1, 0.3} {
		removing := q * analyticDelta(sigma, math.Log1p(math.Expm1(epsilon)/q))
		weight := 1 - (1-q)*math.Exp(epsilon)
		adding := weight * analyticDelta(sigma, epsilon+math.Log(q/weight))
		for underP, exact := range map[bool]float64{true: removing, false: adding} {
			got := discretise(sampledGaussian{sigma, q}, underP, 0x1p-10, 1e-12).delta(epsilon)
			assert.GreaterOrEqual(t, got, exact)
			assert.InEpsilon(t, exact, got, 1e-3)
		}
	}
}

func TestPureReleasesComposeLikeCoinFlips(t *testing.T) {
	const flips, each = 40, 0.3
	events := slices.Repeat([]Event{Pure{each}}, flips)
	exactDelta := func(epsilon float64) (delta float64) {
		chance := math.Pow(1+math.Exp(-each), -flips)
		for lies := 0.0; lies <= flips; lies++ {
			delta += chance * max(0, -math.Expm1(epsilon-(flips-2*lies)*each))
			chance *= math.Exp(-each) * (flips - lies) / (lies + 1)
		}
		return delta
	}
	for _, delta := range []float64{0.1, 1e-5, 1e-11, minDelta} {
		epsilon := epsilonOf(t, PLD, delta, events...)
		assert.LessOrEqual(t, exactDelta(epsilon), delta)
		assert.Greater(t, exactDelta(0.998*epsilon), delta)
		assert.GreaterOrEqual(t, epsilonOf(t, RDP, delta, events...), 0.998*epsilon)
	}
}

func TestPureReleasesNeverCostMoreThanTheirSum(t *testing.T) {
	for _, a := range accountants {
		assert.Zero(t, epsilonOf(t, a, 1e-5))
		assert.Equal(t, 8.25, epsilonOf(t, a, 0, Pure{8}, Pure{0.25}))
		assert.LessOrEqual(t, epsilonOf(t, a, 1e-9, Pure{0.3}), 0.3)
	}
}

func TestALargePureReleaseDoesNotCoarsenTheRest(t *testing.T) {
	g := Gaussian{1.5, 0.04, 2249}
	assert.InEpsilon(t, 16+epsilonOf(t, PLD, 1e-5, g), epsilonOf(t, PLD, 1e-5, g, Pure{16}), 1e-3)
}

func TestDistinctEventsAddUp(t *testing.T) {
	for _, a := range accountants {
		whole := epsilonOf(t, a, 1e-6, Gaussian{2, 0.1, 100})
		assert.InEpsilon(t, whole, epsilonOf(t, a, 1e-6, Gaussian{2, 0.1, 30}, Gaussian{2 + 1e-9, 0.1, 70}), 1e-5)
	}
}

func TestCalibrateFindsJustEnoughNoise(t *testing.T) {
	for _, a := range accountants {
		for _, epsilon := range []float64{0.5, 8} {
			noise, err := Calibrate(a, epsilon, 1e-5, 0.1, 100)
			require.NoError(t, err)
			assert.LessOrEqual(t, epsilonOf(t, a, 1e-5, Gaussian{noise, 0.1, 100}), epsilon)
			assert.Greater(t, epsilonOf(t, a, 1e-5, Gaussian{0.999 * noise, 0.1, 100}), epsilon)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	refused := func(setting string) func(float64, error) {
		return func(_ float64, err error) {
			t.Helper()
			require.ErrorContains(t, err, setting)
			assert.True(t, input.Is(err))
		}
	}
	good := Gaussian{1, 0.5, 10}
	for _, a := range accountants {
		for _, bad := range []float64{math.NaN(), math.Inf(1), -1, 0} {
			refused("noise-multiplier is")(a.Epsilon(1e-5, Gaussian{bad, 0.5, 10}))
			refused("sample-rate is")(a.Epsilon(1e-5, good, Gaussian{1, bad, 10}))
			refused("epsilon is")(a.Epsilon(1e-5, Pure{bad}))
			refused("delta is")(a.Epsilon(bad, good))
			refused("epsilon is")(Calibrate(a, bad, 1e-5, 0.5, 10))
			refused("delta is")(Calibrate(a, 1, bad, 0.5, 10))
			refused("sample-rate is")(Calibrate(a, 1, 1e-5, bad, 10))
			refused("epsilon is")(AnalyticSigma(bad, 1e-5))
			refused("delta is")(AnalyticSigma(1, bad))
			refused("noise-multiplier is")(AnalyticEpsilon(bad, 1e-5))
			refused("order is")(RDP.Divergence(bad, good))
		}
		refused("steps is 0; set it between 1 and")(a.Epsilon(1e-5, Gaussian{1, 0.5, 0}))
		refused("total of steps")(a.Epsilon(1e-5, Gaussian{1, 0.5, maxSteps}, good))
		refused("is nil")(a.Epsilon(1e-5, nil))
		refused("no noise multiplier")(Calibrate(a, minEpsilon, minDelta, 1, maxSteps))
	}
	refused("epsilon is")(PLD.Delta(math.NaN(), good))
}
