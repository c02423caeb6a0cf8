package dp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fedpriv/fedpriv/internal/input"
)

// assertBinomial fails a correct count with probability at most falseFailure.
// This file makes under 100 such checks.
func assertBinomial(t *testing.T, count, trials int, p float64, what ...any) {
	t.Helper()
	law := distuv.Binomial{N: float64(trials), P: p}
	assert.Greater(t, 2*min(law.CDF(float64(count)), law.Survival(float64(count-1))), falseFailure, what...)
}

// expFromBelow returns (1 + x/2²⁰⁰)^(2²⁰⁰), rounded down throughout.
func expFromBelow(x float64) *big.Rat {
	power := big.NewFloat(x).SetPrec(2000).SetMode(big.ToZero)
	power.SetMantExp(power, -200).Add(power, big.NewFloat(1))
	for range 200 {
		power.Mul(power, power)
	}
	exact, _ := power.Rat(nil)
	return exact
}

func TestResponseRatiosHoldExactly(t *testing.T) {
	for _, epsilon := range []float64{0, 5e-324, 1e-17, 3e-16, 1e-9, 0.1, math.Ln2, 1, 2, 8, 16, 36, 36.8, 37.5, 50, 100} {
		bound := expFromBelow(epsilon)
		for _, universe := range []uint64{0, 1, 3, 1000, 1e9 + 7, 1<<53 + 1, maxUniverse - 1, maxUniverse} {
			for _, limit := range []float64{0, 5e-324, 1e-280, 1e-3, 1, 12345.6, maxInvented} {
				r, err := NewResponse(universe, epsilon, limit)
				require.NoError(t, err)
				p, q := new(big.Rat).SetFloat64(r.Keep()), new(big.Rat).SetFloat64(r.Invent())
				notP, notQ := new(big.Rat).Sub(big.NewRat(1, 1), p), new(big.Rat).Sub(big.NewRat(1, 1), q)
				for _, pair := range [][2]*big.Rat{{p, q}, {q, p}, {notP, notQ}, {notQ, notP}} {
					require.LessOrEqual(t, pair[0].Cmp(new(big.Rat).Mul(bound, pair[1])), 0, "%+v at ε = %v", r, epsilon)
				}
				require.LessOrEqual(t, r.Invent()*float64(universe), limit*(1+1e-15))

				// Nor is any of ε or the limit wasted.
				if limit >= 1e-3 {
					require.InEpsilon(t, min(1/(1+math.Exp(epsilon)), limit/float64(universe)), r.Invent(), 1e-12)
					require.InEpsilon(t, math.Exp(epsilon)*r.Invent(), r.Keep(), 1e-12)
				}
			}
		}
	}
}

func TestResponseKeepsAndInventsAtItsRates(t *testing.T) {
	const size = 50_000
	for _, c := range []struct {
		universe       uint64
		epsilon, limit float64
	}{
		{4 * size, 0, 1e6}, {4 * size, 1, 1e6}, {4 * size, 1, 2e4}, {1e9, 9, 5e4}, {maxUniverse, 31, 5e4},
	} {
		r, err := NewResponse(c.universe, c.epsilon, c.limit)
		require.NoError(t, err)
		members := make([]uint64, size)
		for i := range members {
			members[i] = uint64(i)
		}
		reported, err := r.Randomize(members, SecretFromSeed(1))
		require.NoError(t, err)
		require.True(t, slices.IsSorted(reported))
		require.Len(t, slices.Compact(slices.Clone(reported)), len(reported))
		require.Less(t, reported[len(reported)-1], c.universe)

		kept, _ := slices.BinarySearch(reported, size)
		assertBinomial(t, kept, size, r.Keep(), "kept of %+v", c)
		// Chernoff's bound, since the binomial's CDF is not accurate at 2⁶² trials.
		mean := r.Invent() * float64(c.universe-size)
		assert.InDelta(t, mean, len(reported)-kept, math.Sqrt(3*mean*math.Log(2/falseFailure)), "invented of %+v", c)

		// Skips taken from a float's logarithm would miss most of a large universe.
		var odd, upper int
		for _, element := range reported[kept:] {
			odd += int(element % 2)
			if element >= (size+c.universe)/2 {
				upper++
			}
		}
		assertBinomial(t, odd, len(reported)-kept, 0.5, "odd of %+v", c)
		assertBinomial(t, upper, len(reported)-kept, 0.5, "upper half of %+v", c)
	}
}

func TestEveryPatternOfSuccessesHasItsProbability(t *testing.T) {
	const n, runs = 4, 200_000
	random := SecretFromSeed(2).Rand()
	for _, q := range []float64{0.5, 0.3, 0.07} { // blocks shorter and longer than n
		var counts [1 << n]int
		for range runs {
			pattern := 0
			for trial := range successes(n, q, random) {
				pattern |= 1 << trial
			}
			counts[pattern]++
		}
		for pattern, count := range counts {
			p := 1.0
			for trial := range n {
				p *= []float64{1 - q, q}[pattern>>trial&1]
			}
			assertBinomial(t, count, runs, p, "pattern %04b at q = %v", pattern, q)
		}
	}
}

// scriptedDigits supplies the given 32-bit digits of a uniform real, then zeros.
type scriptedDigits []uint32

func (s *scriptedDigits) Uint64() (word uint64) {
	if len(*s) > 0 {
		word, *s = uint64((*s)[0])<<32, (*s)[1:]
	}
	return word
}

func TestBernoulliComparesEveryDigit(t *testing.T) {
	const most = math.MaxUint32
	for _, c := range []struct {
		p      float64
		digits scriptedDigits
		want   bool
	}{
		{0, nil, false},
		{1, scriptedDigits{most, most, most}, true},
		{0.5, scriptedDigits{1<<31 - 1, most}, true},
		{0.5, scriptedDigits{1 << 31}, false},
		{0x3p-96, scriptedDigits{0, 0, 2, most}, true},
		{0x3p-96, scriptedDigits{0, 0, 3}, false},
		{5e-324, nil, true},
	} {
		assert.Equal(t, c.want, Bernoulli(c.p, rand.New(&c.digits)), "p = %v", c.p)
	}
}

func TestResponseDependsOnTheSetAndTheWholeKey(t *testing.T) {
	r, err := NewResponse(1000, 1, 1000)
	require.NoError(t, err)
	report := func(seed uint64, members ...uint64) []uint64 {
		reported, err := r.Randomize(members, SecretFromSeed(seed))
		require.NoError(t, err)
		return reported
	}
	assert.Equal(t, report(1, 3, 5), report(1, 5, 3, 5))
	assert.NotEqual(t, report(1, 3, 5), report(1|1<<32, 3, 5))
	// Under a reused key, one changed member must not be the only change.
	assert.NotEqual(t, report(1, 3, 5)[10:50], report(1, 3, 6)[10:50])
}

func TestResponseRefusesBadInput(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), -1} {
		_, err := NewResponse(10, bad, 1)
		assert.True(t, input.Is(err), "ε = %v", bad)
		_, err = NewResponse(10, 1, bad)
		assert.True(t, input.Is(err), "limit %v", bad)
	}
	_, err := NewResponse(maxUniverse+1, 1, 1)
	assert.True(t, input.Is(err))

	r, err := NewResponse(10, 1, 1)
	require.NoError(t, err)
	_, err = r.Randomize([]uint64{10, 2}, SecretFromSeed(1))
	assert.ErrorContains(t, err, "member 10 is outside")
}
