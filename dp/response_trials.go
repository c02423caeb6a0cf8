package dp

import (
	"iter"
	"math"
	"math/rand/v2"
)

// Bernoulli returns true with probability exactly p, which lies in [0, 1].
// Comparing p with a random float would round it up to a multiple of 2⁻⁵³.
func Bernoulli(p float64, random *rand.Rand) bool {
	// A uniform real is compared with p, 32 binary digits at a time.
	for p > 0 {
		digits, rest := math.Modf(p * 0x1p32)
		if drawn := float64(random.Uint32()); drawn != digits {
			return drawn < digits
		}
		p = rest
	}
	return false
}

// successes yields, in order, which of n ≤ 2⁶² independent trials succeed, each
// with probability exactly q ≤ 1/2. It takes expected time O(1 + nq).
//
// The run of failures before a success is geometric. Cut into blocks, it is a
// number of blocks that fail throughout and, independently, an offset m into the
// next with probability proportional to (1−q)^m, which is drawn by rejection.
func successes(n uint64, q float64, random *rand.Rand) iter.Seq[uint64] {
	block := uint64(maxUniverse)
	for float64(block)*q > 1 {
		block /= 2
	}
	return func(yield func(uint64) bool) {
		for next := uint64(0); next < n; {
			if allFail(block, block, q, random) {
				next += block
				continue
			}
			offset := random.Uint64N(block)
			for !allFail(offset, block, q, random) {
				offset = random.Uint64N(block)
			}
			if next += offset; next >= n || !yield(next) {
				return
			}
			next++
		}
	}
}

// allFail returns true with probability exactly (1−q)^m, where m ≤ block ≤ 1/q
// and block is a power of two.
//
// Round j is survived with probability (m−j+1)·q/j, so the first j all are with
// probability C(m,j)·q^j. The chance of stopping in an odd round is the
// alternating sum of those, which is the binomial expansion of (1−q)^m.
func allFail(m, block uint64, q float64, random *rand.Rand) bool {
	for j := uint64(1); ; j++ {
		survived := random.Uint64N(block) < m+1-j && Bernoulli(float64(block)*q, random) && random.Uint64N(j) == 0
		if !survived {
			return j%2 == 1
		}
	}
}
