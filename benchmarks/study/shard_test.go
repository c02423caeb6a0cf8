package study

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
)

func TestShardsDealEveryCellOnceAndPartFewEmbeddings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seeds := rapid.SliceOfN(rapid.Uint64Range(0, 5), 1, 40).Draw(t, "seeds")
		count := rapid.IntRange(1, 12).Draw(t, "shards")
		cells, all := make([]Settings, len(seeds)), make([]int, len(seeds))
		for i, seed := range seeds {
			cells[i].Seed, cells[i].Pipeline.Sigma.All, all[i] = &seed, float64(i), i
		}
		var dealt []int
		trainings := map[[2]uint64]bool{}
		for index := range count {
			shard, err := ParseShard(fmt.Sprintf("%d/%d", index+1, count))
			require.NoError(t, err)
			hand := shard.deal(cells)
			require.InDelta(t, float64(len(cells))/float64(count), len(hand), 0.999)
			dealt = append(dealt, hand...)
			for _, i := range hand {
				trainings[[2]uint64{uint64(index), seeds[i]}] = true
			}
		}
		require.ElementsMatch(t, all, dealt)
		require.Less(t, len(trainings), len(slices.Compact(slices.Sorted(slices.Values(seeds))))+count)
	})
}

func TestParseShardRefuses(t *testing.T) {
	for _, text := range []string{"", "1", "0/4", "5/4", "-1/4", "1/0", "1/2/3", "a/b", "1/99999999999"} {
		_, err := ParseShard(text)
		assert.True(t, input.Is(err), text)
	}
}

func TestOnlyAProcessThatIsAloneClearsOrTakesOverAFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sweep")
	join := func(digest string) (*workplace, error) {
		return enter(t.Context(), dir, &plannedSweep{record: sweepRecord{Format: sweepFormat, Digest: digest}})
	}
	leave := func(w *workplace) (wasAlone bool) {
		require.NoError(t, w.leave(func(alone bool) error { wasAlone = alone; return nil }))
		return wasAlone
	}
	first, err := join("a")
	require.NoError(t, err)
	_, err = join("b")
	require.ErrorContains(t, err, "a sweep of other settings", "though no cell has finished")

	partial := filepath.Join(dir, cellsFolder, ".01.partial-1")
	require.NoError(t, os.MkdirAll(partial, 0o700))
	second, err := join("a")
	require.NoError(t, err)
	assert.False(t, leave(second))
	assert.DirExists(t, partial)
	assert.True(t, leave(first))
	assert.NoDirExists(t, partial)

	corrected, err := join("b")
	require.NoError(t, err)
	assert.True(t, leave(corrected))
}
