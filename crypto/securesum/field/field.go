// Package field is arithmetic modulo [Prime], for sums whose terms must be
// divided afterwards. Arguments and results are below Prime.
package field

import (
	"math/bits"
	"math/rand/v2"
)

// Prime is the largest prime below 2⁶⁴.
const Prime = 1<<64 - gap

const gap = 59

// Add returns a + b.
func Add(a, b uint64) uint64 { return Sub(a, Prime-b) }

// Sub returns a − b.
func Sub(a, b uint64) uint64 {
	difference, borrow := bits.Sub64(a, b, 0)
	return difference + Prime&-borrow
}

// Mul returns a·b.
func Mul(a, b uint64) uint64 {
	// 2⁶⁴ is gap, so a high word folds into the low one. Twice leaves a few bits.
	high, low := bits.Mul64(a, b)
	top, folded := bits.Mul64(high, gap)
	low, carry := bits.Add64(low, folded, 0)
	return Add(Reduce(low), (top+carry)*gap)
}

// Reduce returns any word's remainder.
func Reduce(word uint64) uint64 { return Sub(word, Prime) }

// Random returns an exactly uniform element, as secret as the source is.
func Random(source rand.Source) uint64 {
	for {
		if word := source.Uint64(); word < Prime {
			return word
		}
	}
}

// Inverses returns the inverse of each value, none of which may be zero. It
// inverts only their product, which leaves three multiplications a value.
func Inverses(values []uint64) []uint64 {
	inverses := make([]uint64, len(values))
	product := uint64(1)
	for i, value := range values {
		inverses[i], product = product, Mul(product, value)
	}
	inverse := power(product, Prime-2)
	for i := len(values) - 1; i >= 0; i-- {
		inverses[i], inverse = Mul(inverses[i], inverse), Mul(inverse, values[i])
	}
	return inverses
}

func power(base, exponent uint64) uint64 {
	result := uint64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			result = Mul(result, base)
		}
		base = Mul(base, base)
	}
	return result
}
