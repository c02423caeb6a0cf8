package score

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAUCCountsWinsAndHalfOfTies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.SampledFrom([]float64{-1e30, -1, 0, 0.5, 2, 1e30}), 1, 30)
		members, others := scores.Draw(t, "members"), scores.Draw(t, "others")
		var wins float64
		for _, m := range members {
			for _, o := range others {
				if m > o {
					wins++
				} else if m == o {
					wins += 0.5
				}
			}
		}
		area, interval := newROC(slices.Concat(members, others), len(members)).auc()
		require.InDelta(t, wins/float64(len(members)*len(others)), *area, 1e-9)
		require.True(t, interval[0] <= *area && *area <= interval[1] && interval[0] < interval[1])
	})
}

func TestTPRAtFPR(t *testing.T) {
	scores := []float64{2000, 998.5, 997.5, 0}
	for i := range 1000 {
		scores = append(scores, float64(i))
	}
	curve := newROC(scores, 4)
	tpr, _ := curve.tprAtFPR(0.001)
	assert.InDelta(t, 0.5, *tpr, 1e-9, "one false pair may pass, and not two")
	tpr, _ = curve.tprAtFPR(0.0001)
	assert.Nil(t, tpr)

	tpr, _ = newROC(make([]float64, 2000), 1000).tprAtFPR(0.01)
	assert.InDelta(t, 0.01, *tpr, 1e-9, "a constant score is at chance")
}

func TestWilson(t *testing.T) {
	interval := wilson(0, 10)
	assert.InDeltaSlice(t, []float64{0, z * z / (10 + z*z)}, interval[:], 1e-9)
}

// At a coverage of 95%, fewer than 360 of 400 has a chance below 1 in 10,000.
func TestIntervalsCover(t *testing.T) {
	const n, shift = 500, 1.5
	cdf := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	area, tpr := cdf(shift/math.Sqrt2), cdf(shift-math.Sqrt2*math.Erfinv(0.98))
	random, areas, tprs := generator(0), 0, 0
	for range 400 {
		scores := make([]float64, 2*n)
		for i := range scores {
			scores[i] = random.NormFloat64() - shift*float64(i/n)
		}
		curve := newROC(scores, n)
		if _, i := curve.auc(); i[0] <= area && area <= i[1] {
			areas++
		}
		if _, i := curve.tprAtFPR(0.01); i[0] <= tpr && tpr <= i[1] {
			tprs++
		}
	}
	assert.GreaterOrEqual(t, areas, 360)
	assert.GreaterOrEqual(t, tprs, 360)
}
