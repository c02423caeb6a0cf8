package dp

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

func lowerBound(t testing.TB, a Audit, delta float64) float64 {
	epsilon, err := a.LowerBound(delta, 0.05)
	require.NoError(t, err)
	return epsilon
}

func TestAuditGivesThePapersValues(t *testing.T) {
	assert.InDelta(t, 0.70221, lowerBound(t, Audit{100, 100, 75}, 0), 1e-5)
	assert.InDelta(t, 0.69947, lowerBound(t, Audit{100, 100, 75}, 1e-4), 1e-5)
	assert.InDelta(t, 0.67298, lowerBound(t, Audit{1000, 100, 75}, 1e-4), 1e-5)
}

// At δ = 0 the bound is the log odds of Clopper and Pearson's limit on the share of right guesses.
func TestPureAuditIsClopperPearson(t *testing.T) {
	for _, a := range []Audit{{10, 10, 10}, {5000, 300, 290}, {1e6, 1e6, 731_000}, {1e6, 1e6, 1e6 - 3}, {1e6, 1e6, 1e6}} {
		share := distuv.Beta{Alpha: float64(a.Right), Beta: float64(a.Guesses - a.Right + 1)}.Quantile(0.05)
		assert.InDelta(t, math.Log(share/(1-share)), lowerBound(t, a, 0), 1e-5, "%+v", a)
	}
}

func TestAuditShowsNothingWithoutEvidence(t *testing.T) {
	for _, a := range []Audit{{}, {100, 0, 0}, {100, 4, 4}, {100, 100, 50}, {1e6, 1e6, 0}} {
		assert.Zero(t, lowerBound(t, a, 1e-6), "%+v", a)
	}
	assert.Zero(t, lowerBound(t, Audit{1e6, 1e6, 1e6}, 1))
}

// The mechanism shows each coin with chance δ, and otherwise flips it with chance
// 1/(1+e^ε). No (ε, δ)-private mechanism gives more right guesses on average.
func TestAuditOfTheWorstMechanismErrsWithinItsRisk(t *testing.T) {
	const canaries, epsilon = 400, 1.5
	for _, delta := range []float64{0, 1e-4, 1e-2} {
		accusing := 0 // the fewest right guesses that would overstate ε
		for accusing <= canaries && lowerBound(t, Audit{canaries, canaries, accusing}, delta) <= epsilon {
			accusing++
		}
		right := distuv.Binomial{N: canaries, P: delta + (1-delta)/(1+math.Exp(-epsilon))}
		chance := right.Survival(float64(accusing - 1))
		assert.LessOrEqual(t, chance, 0.05, "δ = %v", delta)
		if delta == 0 {
			assert.Greater(t, chance, 0.03, "the bound is slack")
		}
	}
}

func TestAuditRefusesImpossibleCounts(t *testing.T) {
	for _, a := range []Audit{{-1, 0, 0}, {10, 11, 0}, {10, 5, 6}, {10, 5, -1}} {
		_, err := a.LowerBound(0, 0.05)
		require.ErrorContains(t, err, "the number of")
	}
	_, err := Audit{10, 10, 10}.LowerBound(math.NaN(), 0.95)
	require.ErrorContains(t, err, "delta is NaN")
	require.ErrorContains(t, err, "risk of a false bound is 0.95")
}

func BenchmarkAuditOfAMillionCanaries(b *testing.B) {
	for b.Loop() {
		lowerBound(b, Audit{1e6, 1e6, 731_000}, 1e-6)
	}
}
