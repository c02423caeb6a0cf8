package kernel

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	infinity = float32(math.Inf(1))
	nan      = float32(math.NaN())
)

func atLevel(l int, body func()) {
	defer func(previous int) { level = previous }(level)
	level = l
	body()
}

// atEachLevel runs test at every level that this processor has.
func atEachLevel(t *testing.T, test func(*testing.T)) {
	for _, l := range availableLevels() {
		atLevel(l, func() { t.Run(Level(), test) })
	}
}

func checkEachLevel(t *testing.T, property func(*rapid.T)) {
	atEachLevel(t, func(t *testing.T) { rapid.Check(t, property) })
}

// fenced runs body on copies of the vectors that are unaligned and have NaN on
// both sides, and copies the results back. A stray read then spoils a result,
// and a stray write fails the test.
func fenced(t require.TestingT, body func(...[]float32), vectors ...[]float32) {
	const width, marker = 67, 0x7fc0beef
	fence := slices.Repeat([]float32{math.Float32frombits(marker)}, width)
	var whole, inner [][]float32
	for i, v := range vectors {
		whole = append(whole, slices.Concat(fence, v, fence))
		inner = append(inner, whole[i][width:][:len(v)])
	}
	body(inner...)
	for i, v := range vectors {
		copy(v, inner[i])
		outside := slices.Concat(whole[i][:width], whole[i][width+len(v):])
		overwritten := slices.ContainsFunc(outside, func(v float32) bool { return math.Float32bits(v) != marker })
		require.False(t, overwritten, "write outside vector %d", i)
	}
}

// requireClose fails on NaN, and on an infinity that is not the one wanted.
func requireClose(t require.TestingT, want, got []float32, absolute, relative float64) {
	require.Len(t, got, len(want))
	for i, w := range want {
		limit := absolute + relative*min(math.Abs(float64(w)), math.MaxFloat32)
		if near := w == got[i] || math.Abs(float64(w-got[i])) <= limit; !near {
			require.Failf(t, "values differ", "at %d of %d: want %g, got %g", i, len(want), w, got[i])
		}
	}
}

func TestTheEnvironmentCanOnlyLowerTheLevel(t *testing.T) {
	amd64, arm64 := []int{portable, avx2, avx512}, []int{portable, neon}
	assert.Equal(t, avx512, chooseLevel(amd64, ""))
	assert.Equal(t, avx512, chooseLevel(amd64, "avx512"))
	assert.Equal(t, avx512, chooseLevel(amd64, "neon"))
	assert.Equal(t, avx2, chooseLevel(amd64, "avx2"))
	assert.Equal(t, portable, chooseLevel(amd64[:2], "go"))
	assert.Equal(t, avx2, chooseLevel(amd64[:2], "avx512"))
	assert.Equal(t, neon, chooseLevel(arm64, ""))
	assert.Equal(t, neon, chooseLevel(arm64, "avx2"))
	assert.Equal(t, portable, chooseLevel(arm64, "go"))
}

// avo takes AVX-512's registers when it runs out of the others, and a processor
// that has them would run the result without complaint.
func TestAVX2KernelsUseNoAVX512Registers(t *testing.T) {
	assembly, err := os.ReadFile("asm_amd64.s")
	require.NoError(t, err)
	forbidden := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`)
	require.Regexp(t, forbidden, string(assembly))
	require.Contains(t, string(assembly), "AVX2(SB)")
	for function := range strings.SplitSeq(string(assembly), "TEXT ·") {
		if name, _, _ := strings.Cut(function, "("); strings.HasSuffix(name, "AVX2") {
			assert.Empty(t, forbidden.FindString(function), name)
		}
	}
}
