package fed

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func TestEachPartyKeepsItsSideOfSecureFusion(t *testing.T) {
	t.Parallel()
	f := newFederation(t, 2, fusion("secure"))
	f.simulate()
	var kept [][]Round
	for _, dir := range []string{f.Dir, f.dirs[0]} {
		view, err := OpenView(dir)
		require.NoError(t, err)
		rounds, err := view.Rounds()
		require.NoError(t, err)
		require.Len(t, rounds, view.Secure.Rounds)
		kept = append(kept, rounds)
	}
	server, silo := kept[0], kept[1]
	require.Len(t, silo, len(server))
	require.Len(t, server[0].Pushes, len(f.Train))
	for i, round := range server {
		assert.Equal(t, Round{Queries: round.Queries, Pushes: round.Pushes}, silo[i])
		assert.Len(t, round.Dots, len(slices.Concat(round.Candidates...)))
		assert.Equal(t, len(round.Pushes), round.Gradient.Rows)
		for _, list := range round.Candidates {
			assert.True(t, slices.IsSorted(list), "the order of a list must not tell a silo which hop reached an entity")
		}
	}

	answerer := f.answerer()
	_, err := answerer.Answer(t.Context(), f.Test[0], 0)
	require.NoError(t, err)
	for _, dir := range append(f.dirs, f.Dir) {
		assert.NoError(t, store.Verify(dir), "answering changed a finished run")
	}
}

func TestRoundsPastTheLimitsAreCountedAndDropped(t *testing.T) {
	v := &View{dir: t.TempDir(), Plan: smallPlan(2), Entities: graph.NewVocabulary([]string{"a", "b", "c"})}
	_, err := v.Rounds()
	require.ErrorContains(t, err, "train again")
	require.NoError(t, os.WriteFile(v.path(roundsFile), []byte("of an attempt that broke off"), 0o600))

	const roundBytes = 60 // a little under
	for _, topic := range []int32{0, 0, 0, 1, 1, 2} {
		limits := roundLimits{repeats: 2 * roundBytes, all: 3 * roundBytes}
		queries := &wire.Queries{Hidden: make([]float32, v.Plan.QA.Hidden2), Topics: []int32{topic}}
		pushes := &wire.Pushes{Up: []int32{topic}, Down: []int32{2}, Dot: []float32{1}, Square: []float32{1}}
		require.NoError(t, v.keepRound(limits, &wire.Message{Body: &wire.Message_Queries{Queries: queries}}, nil))
		require.NoError(t, v.keepRound(limits, &wire.Message{Body: &wire.Message_Pushes{Pushes: pushes}}, nil))
	}
	rounds, err := v.Rounds()
	require.NoError(t, err)
	var topics []int32
	for _, round := range rounds {
		topics = append(topics, round.Topics[0], round.Pushes[0].Up)
	}
	assert.Equal(t, []int32{0, 0, 0, 0, 1, 1}, topics)
	assert.Equal(t, []int{6, 3, 1}, []int{v.Secure.Rounds, v.Secure.Kept, v.Secure.Missed})

	require.NoError(t, os.Truncate(v.path(roundsFile), v.Secure.Bytes-1))
	_, err = v.Rounds()
	require.ErrorContains(t, err, "damaged")
	v.Secure.Format++
	_, err = v.Rounds()
	require.ErrorContains(t, err, "format")
}

func TestASiloKeepsItsRowsAsTheyLeftAndAsTheyCameBack(t *testing.T) {
	t.Parallel()
	for _, exchange := range []string{"sparse", "dense"} {
		f := newFederation(t, 2, func(p *Plan) { p.Exchange, p.QA.Epochs = exchange, 2 })
		upload, err := f.simulate().View.Upload("a")
		require.NoError(t, err)
		own, err := OpenView(f.dirs[0])
		require.NoError(t, err)
		returned, err := own.Returned()
		require.NoError(t, err)
		require.NotEmpty(t, returned.Entities)
		assert.Equal(t, upload.Rows.Gather(returned.Entities), returned.Sent)
		assert.NotEqual(t, returned.Sent, returned.Back)
	}
}
