package score

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func TestHolderIsScoredOnListedTruePairsOnly(t *testing.T) {
	pair := func(tail int32) attacks.Pair { return attacks.Pair{Tail: tail} }
	silos := []Silo{
		{Name: "own", Truth: numbered(9, []graph.Triple{{Tail: 1}, {Tail: 2}, {Tail: 3}})},
		{Name: "other", Truth: numbered(9, []graph.Triple{{Tail: 4}, {Tail: 5}, {Tail: 6}})},
	}
	// Pair 3 was dropped from the lists, and pair 7 invented.
	listed := []attacks.Pair{pair(1), pair(2), pair(4), pair(5), pair(6), pair(7)}
	claimed := []attacks.Guess{{Pair: pair(1)}, {Pair: pair(2)}, {Pair: pair(4)}, {Pair: pair(7)}}
	r := newTrialAmong(Result{Silo: "own"}, silos).holder("test", attacks.None, listed, claimed)
	assert.InDelta(t, 4.0/5, *r.Accuracy, 1e-9)
	assert.InDelta(t, 3.0/5, r.Chance, 1e-9)
	assert.InDelta(t, 1, *r.Recall, 1e-9)
	assert.InDelta(t, 2.0/3, *r.Precision, 1e-9)
}
