package field_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/crypto/securesum/field"
)

func Example() {
	half := field.Inverses([]uint64{2})[0]
	fmt.Println(field.Mul(10, half), field.Add(field.Prime-1, 3))
	// Output: 5 2
}

var prime = new(big.Int).SetUint64(field.Prime)

// element favours both ends of the field, where the carries are.
var element = rapid.OneOf(
	rapid.Uint64Max(field.Prime-1),
	rapid.Map(rapid.Uint64Max(field.Prime-1), func(v uint64) uint64 { return field.Prime - 1 - v }),
)

func TestPrime(t *testing.T) { assert.True(t, prime.ProbablyPrime(0)) } // exact below 2⁶⁴

func TestArithmeticMatchesBigIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(element, 20, 20).Draw(t, "values")
		for _, a := range values {
			for _, b := range values {
				x, y, z := new(big.Int).SetUint64(a), new(big.Int).SetUint64(b), new(big.Int)
				assert.Equal(t, z.Mod(z.Add(x, y), prime).Uint64(), field.Add(a, b))
				assert.Equal(t, z.Mod(z.Sub(x, y), prime).Uint64(), field.Sub(a, b))
				assert.Equal(t, z.Mod(z.Mul(x, y), prime).Uint64(), field.Mul(a, b))
			}
		}
	})
}

func TestInverses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(element.Filter(func(v uint64) bool { return v != 0 })).Draw(t, "values")
		inverses := field.Inverses(values)
		for i, value := range values {
			assert.Equal(t, uint64(1), field.Mul(value, inverses[i]))
		}
	})
}

type script []uint64

func (s *script) Uint64() (word uint64) {
	word, *s = (*s)[0], (*s)[1:]
	return word
}

func TestWordsBeyondThePrime(t *testing.T) {
	assert.Equal(t, uint64(7), field.Random(&script{field.Prime, math.MaxUint64, 7}))
	assert.Equal(t, uint64(58), field.Reduce(math.MaxUint64))
}
