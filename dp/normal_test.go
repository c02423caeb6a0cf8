package dp

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A script stands in for the generator. After its words come zeros, which draw
// the point z = 0 and have it accepted.
type script []uint64

func (s *script) Uint64() (word uint64) {
	if len(*s) > 0 {
		word, *s = (*s)[0], (*s)[1:]
	}
	return word
}

// aimAt scripts a point at z, as nearly as 53 bits allow, whose height is the
// given multiple of the curve's.
func aimAt(z, height float64) *script {
	i := slices.IndexFunc(strips[:], func(s strip) bool { return math.Abs(z) < s.left+s.width })
	s := strips[i]
	u, v := (math.Abs(z)-s.left)/s.width, height*s.curve(z)
	words := script{uint64(u*0x1p53)<<11 | uint64(i), uint64(v*0x1p53)<<11 | math.Float64bits(z)>>63}
	words = append(words, make([]uint64, fineWords)...)
	for rest := v * 0x1p53; len(words) < 2+2*fineWords; {
		rest = (rest - math.Floor(rest)) * 0x1p64
		words = append(words, uint64(rest))
	}
	return &words
}

func TestStripsCoverTheCurve(t *testing.T) {
	edge := fine(0)
	for i, s := range strips {
		require.Zero(t, edge.Cmp(fine(s.left)), "strip %d abuts the one before", i)
		edge.Add(edge, fine(s.width))
		require.GreaterOrEqual(t, s.width, 0.0)
		require.Less(t, s.curve(s.left), 1-margin/2, "strip %d is as high as the curve", i)
		require.Less(t, s.surelyUnder, s.curve(s.left+s.width)-margin/2)
		require.Zero(t, math.FMA(perArea, s.width, -float64(perArea*s.width)), "this product is exact")
	}
	assert.Zero(t, edge.Cmp(fine(tailCut)))
}

// Sampling cannot reach the far tails, so the points are placed there by script.
func TestTailsHaveTheRightDensityAndNoHoles(t *testing.T) {
	const mean, scale = 0.3, 0x1p21 - 1
	for _, sigmas := range []float64{1, 3.7, -5, 6, -7.442, 8, 12, -12, 14, 15.99, -15.99} {
		for offset := range int64(50) {
			want := int64(sigmas*scale) + offset
			z := (float64(want) - mean) / scale
			require.Equal(t, want, roundedNormal(mean, scale, aimAt(z, 1-1e-9)), "just under the curve at %v", z)
			require.Zero(t, roundedNormal(mean, scale, aimAt(z, 1+1e-9)), "just over the curve at %v", z)
		}
	}
}

func TestShortcutAgreesWithFineArithmetic(t *testing.T) {
	random := SecretFromSeed(1).Rand()
	// Offsets on every scale around the margin and float64's own error.
	nudge := func() float64 { return math.Ldexp(2*random.Float64()-1, -random.IntN(60)) }
	settledCount := 0
	const trials = 20000
	for trial := range trials {
		p, scale := drawPoint(random), 0x1p20*(1+random.Float64())
		if trial%2 == 0 {
			p.strip = &strips[stripCount-1-random.IntN(8)] // the wide ones err most
		}
		z := p.left + p.u*p.width
		if trial%3 == 0 {
			p.v = max(0, min(p.curve(z)+nudge(), 1-0x1p-53))
		}
		mean := math.Mod(0.5-math.Mod(p.sign*scale*z, 1)+nudge(), 1)

		nearest, accepted, settled := p.decide(mean, scale)
		if !settled {
			continue
		}
		settledCount++
		wantNearest, wantAccepted := p.decideFinely(mean, scale, random)
		require.Equal(t, wantAccepted, accepted, "trial %d", trial)
		require.Equal(t, wantNearest, nearest, "trial %d", trial)
	}
	assert.Greater(t, settledCount, trials/10)
}

func TestTheLastFineBitDecidesATie(t *testing.T) {
	// At z = 0 the sum is −½, which rounds away from zero. The last of u's 245
	// bits is enough to lift it.
	for lastWord, want := range []int64{-1, 0} {
		bits := make(script, 2+fineWords)
		bits[len(bits)-1] = uint64(lastWord)
		assert.Equal(t, want, roundedNormal(-0.5, 0x1p20, &bits))
	}
}

// The expected values come from Python's decimal module.
func TestFineExp(t *testing.T) {
	for x, digits := range map[float64]string{
		0:   "1",
		0.5: "1.648721270700128146848650787814163571653776100710148011575079311640661021194215608632776520056366643",
		128: "38877084059945950922226736883574780727281750630829988857.72968418308285627322537761524623549831075407",
	} {
		want, _, err := big.ParseFloat(digits, 10, 400, big.ToNearestEven)
		require.NoError(t, err)
		ratio := want.Quo(want, fineExp(fine(x)))
		relativeError, _ := ratio.Sub(ratio, fine(1)).Float64()
		assert.InDelta(t, 0, relativeError, 0x1p-300, "at %v", x)
	}
}
