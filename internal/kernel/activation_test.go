package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestGELUIsAccurateEverywhere(t *testing.T) {
	var x, want []float32
	for v := -14.0; v < 14; v += 1.0 / 4096 {
		x, want = append(x, float32(v)), append(want, float32(v*math.Erfc(-v/math.Sqrt2)/2))
	}
	atEachLevel(t, func(t *testing.T) {
		got := slices.Clone(x)
		GELU(got)
		requireClose(t, want, got, 1e-6, 0)
	})
}

func TestSoftmaxKeepsSmallProbabilitiesAccurate(t *testing.T) {
	checkEachLevel(t, func(t *rapid.T) {
		// Multiples of 1/256 can be subtracted exactly.
		score := rapid.Map(rapid.IntRange(-120*256, 0), func(i int) float32 { return float32(i) / 256 })
		x := rapid.SliceOfN(rapid.OneOf(score, rapid.Just(-infinity)), 0, 150).Draw(t, "scores")
		x = append(x, score.Draw(t, "last"))
		var sum float64
		for _, v := range x {
			sum += math.Exp(float64(v))
		}
		var want []float32
		for _, v := range x {
			want = append(want, float32(math.Exp(float64(v))/sum))
		}
		requireClose(t, []float32{float32(math.Log(sum))}, []float32{Softmax(x)}, 1e-6, 1e-6)
		requireClose(t, want, x, 1.01*math.Exp(negligibleScore), 1e-6)
	})
}

func TestSoftmaxOfNothingPossible(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		x := []float32{-infinity, -infinity}
		assert.Equal(t, -infinity, Softmax(x))
		assert.Equal(t, []float32{0, 0}, x)
		assert.Equal(t, -infinity, Softmax(nil))
	})
}

func TestLayerNormSurvivesALargeMean(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		x := slices.Repeat([]float32{9999, 10001}, 35)
		LayerNorm(x, slices.Repeat([]float32{1}, len(x)), make([]float32, len(x)), 1e-12)
		requireClose(t, slices.Repeat([]float32{-1, 1}, 35), x, 1e-6, 0)
	})
}

func TestAdamMomentsDecayToZeroWithoutBecomingDenormal(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		weights, gradient := make([]float32, 2), make([]float32, 2)
		mean, square := []float32{1, -1}, []float32{1, 1}
		for range 80_000 {
			Adam(weights, gradient, mean, square, testStep)
			for _, moment := range []float32{mean[0], -mean[1], square[0]} {
				if moment != 0 && moment < smallestNormal {
					require.Failf(t, "denormal moment", "%g", moment)
				}
			}
		}
		assert.Equal(t, []float32{0, 0, 0, 0}, slices.Concat(mean, square))
	})
}
