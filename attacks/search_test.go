package attacks

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// signRows have products that are exact in any precision, and often tie.
func signRows(n int) matrix.Matrix {
	rows, random := matrix.New(n, 16), rand.New(rand.NewPCG(1, 2))
	for i := range rows.Data {
		rows.Data[i] = float32(2*random.IntN(2)-1) / 4
	}
	return rows
}

func TestSearchMatchesBruteForce(t *testing.T) {
	rows := signRows(1100)
	for _, count := range []int{rows.Rows, 300, 1} {
		sample := spread(rows.Rows, count)
		found := search(t.Context(), rows.Rows, sample, neighbourCount, cosineOf(rows))
		for a := range int32(rows.Rows) {
			var want []match
			for b := range int32(rows.Rows) {
				_, hasA := slices.BinarySearch(sample, a)
				_, hasB := slices.BinarySearch(sample, b)
				if score := dot(rows, Pair{a, b}); a != b && score >= leastCosine && (hasA || hasB) {
					want = append(want, match{b, score})
				}
			}
			slices.SortStableFunc(want, func(m, n match) int { return int(16 * (n.score - m.score)) })
			require.Equal(t, want[:min(len(want), neighbourCount)], found[a], "row %d, sample of %d", a, count)
		}
	}
}

func TestPairsAmongListsEachPairOnce(t *testing.T) {
	neighbours := [][]match{{{1, 0.9}, {2, 0.1}}, {{0, 0.9}}, {{1, 0.5}}}
	assert.Equal(t, []Pair{{0, 1}, {1, 2}}, pairsAmong([]int32{0, 1, 2}, neighbours, 2, 0.2))
}

func TestExplainGivesNoWeightToAFriendOfAFriend(t *testing.T) {
	rows := matrix.Matrix{Rows: 3, Cols: 3, Data: []float32{1, 0, 0, 1, 1, 0, 1, 1, 1}}
	normalize(rows)
	mixtures := explain(rows, []int32{0}, [][]match{{{row: 1}, {row: 2}}, nil, nil})
	_, friend := find(mixtures[0], 1)
	_, further := find(mixtures[0], 2)
	assert.Greater(t, friend, float32(0.6))
	assert.Less(t, further, float32(0.05))
}

func TestReverseIsTheLinkReadBackwards(t *testing.T) {
	rows := signRows(2)
	for model, g := range geometries {
		links := g.links(rows, []Pair{{0, 1}, {1, 0}})
		g.reverse(links.Row(0))
		assert.Zero(t, kernel.Combine(links.Row(0), 1, links.Row(0), -1, links.Row(1)), model)
	}
}
