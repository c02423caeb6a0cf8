package qa

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExplainScoresAsScoreDoes(t *testing.T) {
	eachRanker(t, func(t *testing.T, config Config) {
		w := newToy(config, 20, 8, 8)
		ranker := w.ranker(t)
		for _, example := range w.examples[:4] {
			scores, walks, err := Explain(ranker, example)
			require.NoError(t, err)
			again, err := ranker.Score([]Example{example})
			require.NoError(t, err)
			assert.Equal(t, again[0], scores)
			require.Equal(t, config.Ranker == "path", walks != nil)
			if walks != nil && config.Hops == 2 {
				thing := w.known.Neighbours.Of(example.Topic)[0]
				assert.Equal(t, []int32{example.Topic, thing, example.Answers[0]}, walks.Best(example.Answers[0]))
			}
		}
	})
}

func TestBestTakesTheHighestOfSeveralWalks(t *testing.T) {
	walks := Walks{ends: []int32{7, 1, 2, 9, 9, 9}, parents: []int32{-1, 0, 0, 0, 1, 2}, scores: []float32{0, 5, -1, -3, -2, -1}}
	assert.Equal(t, []int32{7, 2, 9}, walks.Best(9))
	assert.Equal(t, []int32{7}, walks.Best(7))
	assert.Nil(t, walks.Best(8))
}
