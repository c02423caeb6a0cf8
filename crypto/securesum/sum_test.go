package securesum

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/crypto/securesum/field"
)

// The formats as their comments promise them.
var promised = map[Format]struct {
	limit float32
	step  float64
	size  int
}{Unit: {1, 0x1p-24, 4}, Wide: {0x1p20, 0x1p-36, 8}}

func contribute(t require.TestingT, sessions []*Session, label string, vectors [][]float32, format Format) [][]byte {
	contributions := make([][]byte, len(sessions))
	for i, session := range sessions {
		var err error
		contributions[i], err = session.Contribute(label, vectors[i], format)
		require.NoError(t, err)
	}
	return contributions
}

func TestSumIsRightToTheFormatsPrecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]Format{Unit, Wide}).Draw(t, "format")
		silos := rapid.SampledFrom([]int{1, 2, 3, 7}).Draw(t, "silos")
		length, p := rapid.IntRange(0, 9).Draw(t, "length"), promised[format]
		vector := rapid.SliceOfN(rapid.Float32Range(-p.limit, p.limit), length, length)
		vectors := rapid.SliceOfN(vector, silos, silos).Draw(t, "vectors")

		contributions := contribute(t, newFederation(t, silos).agreed(t), "sum", vectors, format)
		assert.Len(t, contributions[0], length*p.size)
		got := make([]float32, length)
		require.NoError(t, Sum(got, contributions, format))
		for i := range got {
			want := 0.0
			for _, v := range vectors {
				want += float64(v[i])
			}
			assert.InDelta(t, want, got[i], float64(silos)*p.step/2+math.Abs(want)*0x1p-23)
		}
	})
}

func TestMostSilosDoNotOverflow(t *testing.T) {
	sessions := newFederation(t, MaxSilos).agreed(t)
	for format, p := range promised {
		vectors := slices.Repeat([][]float32{{p.limit, -p.limit}}, MaxSilos)
		got := make([]float32, 2)
		require.NoError(t, Sum(got, contribute(t, sessions, fmt.Sprint(format), vectors, format), format))
		assert.Equal(t, []float32{MaxSilos * p.limit, -MaxSilos * p.limit}, got)
	}
}

func TestMasksCancelAndNeverRepeat(t *testing.T) {
	const length = 2500 // more than two blocks, and not a whole number of them
	f := newFederation(t, 3)
	seen, ones := map[uint64]bool{}, 0
	for _, sessions := range [][]*Session{f.agreed(t), f.agreed(t)} {
		for _, c := range []struct {
			label string
			mask  func(*Session, string, []uint64) error
			add   func(a, b uint64) uint64
		}{
			{"a", (*Session).Mask, func(a, b uint64) uint64 { return a + b }},
			{"b", (*Session).Mask, func(a, b uint64) uint64 { return a + b }},
			{"c", (*Session).MaskField, field.Add},
			{"d", (*Session).MaskField, field.Add},
		} {
			sum := make([]uint64, length)
			for _, session := range sessions {
				values := slices.Repeat([]uint64{5}, length)
				require.NoError(t, c.mask(session, c.label, values))
				for i, value := range values {
					sum[i], seen[value] = c.add(sum[i], value), true
					ones += bits.OnesCount64(value)
				}
			}
			assert.Equal(t, slices.Repeat([]uint64{15}, length), sum)
		}
	}
	const words = 2 * 4 * 3 * length
	assert.Len(t, seen, words)
	assert.InDelta(t, 32*words, ones, 7*4*math.Sqrt(words), "seven standard deviations")
}

func TestALabelMasksOnce(t *testing.T) {
	session := newFederation(t, 2).agreed(t)[0]
	require.NoError(t, session.Mask("round 1", nil))
	values := []uint64{1}
	require.ErrorContains(t, session.Mask("round 1", values), "already used")
	require.ErrorContains(t, session.MaskField("round 1", values), "already used")
	contribution, err := session.Contribute("round 1", []float32{1}, Unit)
	require.ErrorContains(t, err, "already used")
	assert.Nil(t, contribution)
}

func TestValuesOutOfRangeAreRefused(t *testing.T) {
	session := newFederation(t, 2).agreed(t)[0]
	for format, p := range promised {
		beyond := math.Nextafter32(p.limit, 2*p.limit)
		for _, value := range []float32{float32(math.NaN()), float32(math.Inf(1)), beyond, -beyond} {
			_, err := session.Contribute("sum", []float32{0, value}, format)
			require.ErrorContains(t, err, "NaN or beyond")
		}
	}
	_, err := session.Contribute("sum", nil, Wide+1)
	require.ErrorContains(t, err, "no fixed-point format")
	require.ErrorContains(t, session.MaskField("sum", []uint64{field.Prime}), "prime")
}

func TestSumRefusesWhatCannotBeASum(t *testing.T) {
	sessions := newFederation(t, 3).agreed(t)
	dst := make([]float32, 16)
	zeros := slices.Repeat([][]float32{make([]float32, len(dst))}, 3)
	now, earlier := contribute(t, sessions, "now", zeros, Unit), contribute(t, sessions, "earlier", zeros, Unit)
	require.ErrorContains(t, Sum(dst, now[:2], Unit), "did not cancel")
	require.ErrorContains(t, Sum(dst, [][]byte{now[0], now[1], earlier[2]}, Unit), "did not cancel")
	require.ErrorContains(t, Sum(dst, [][]byte{now[0], now[1][1:], now[2]}, Unit), "silo 1 sent 63 bytes")
	require.ErrorContains(t, Sum(dst, nil, Unit), "0 contributions")
}

func FuzzSum(f *testing.F) {
	f.Add(make([]byte, 8), []byte{0, 0, 0, 1, 0, 0, 0, 0xff})
	f.Add(bytes.Repeat([]byte{0x80}, 8), []byte{})
	f.Fuzz(func(t *testing.T, a, b []byte) {
		for format, p := range promised {
			dst := make([]float32, 8/p.size)
			if Sum(dst, [][]byte{a, b}, format) == nil {
				assert.Equal(t, []int{8, 8}, []int{len(a), len(b)})
				assert.InDelta(t, 0, dst[0], float64(2*p.limit))
			}
		}
	})
}

func BenchmarkContribute(b *testing.B) {
	for _, length := range []int{128, 1 << 20} {
		for format, name := range []string{Unit: "Unit", Wide: "Wide"} {
			b.Run(fmt.Sprintf("%s/%d", name, length), func(b *testing.B) {
				session, values := newFederation(b, 3).agreed(b)[0], make([]float32, length)
				for i := 0; b.Loop(); i++ {
					_, err := session.Contribute(fmt.Sprint(i), values, Format(format))
					require.NoError(b, err)
				}
			})
		}
	}
}

func BenchmarkSum(b *testing.B) {
	dst := make([]float32, 1<<20)
	contributions := contribute(b, newFederation(b, 3).agreed(b), "sum", [][]float32{dst, dst, dst}, Unit)
	for b.Loop() {
		require.NoError(b, Sum(dst, contributions, Unit))
	}
}
