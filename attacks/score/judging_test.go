package score

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// chainOf links entity i to i+1, under each of the relations in turn.
func chainOf(t *testing.T, from, to int, relations ...string) *graph.Graph {
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprintf("%02d", i))
	}
	var facts []graph.Fact
	for i := from; i < to; i++ {
		facts = append(facts, graph.Fact{Head: names[i], Relation: relations[i%len(relations)], Tail: names[i+1]})
	}
	g, err := graph.New(graph.NewVocabulary(names), facts)
	require.NoError(t, err)
	return g
}

func TestTriplesAreScoredUpToRenaming(t *testing.T) {
	truth := chainOf(t, 0, 40, "a", "b")
	for name, c := range map[string]struct {
		guess func(i int32, right attacks.Pair) attacks.Guess
		want  float64
	}{
		"renamed": {func(i int32, p attacks.Pair) attacks.Guess { return attacks.Guess{Pair: p, Kind: 7 - i%2} }, 1},
		"each kind backwards": {func(i int32, p attacks.Pair) attacks.Guess {
			return attacks.Guess{Head: p.Tail, Tail: p.Head, Kind: i % 2}
		}, 1},
		"one kind for both":     {func(_ int32, p attacks.Pair) attacks.Guess { return attacks.Guess{Pair: p} }, 0.5},
		"a kind for each guess": {func(i int32, p attacks.Pair) attacks.Guess { return attacks.Guess{Pair: p, Kind: i} }, 0.05},
		"no sense of direction": {func(i int32, p attacks.Pair) attacks.Guess {
			if i < 20 {
				p = attacks.Pair{Head: p.Tail, Tail: p.Head}
			}
			return attacks.Guess{Pair: p, Kind: i % 2}
		}, 0.5},
	} {
		var guesses []attacks.Guess
		for _, triple := range truth.Triples {
			guesses = append(guesses, c.guess(triple.Head, pairOf(triple)))
		}
		r := newTrial(Result{}, truth).triples(name, attacks.None, guesses)
		assert.InDelta(t, c.want, *r.Recall, 1e-12, name)
	}
}

func TestAPairOfTwoTriplesCountsTwice(t *testing.T) {
	truth := chainOf(t, 0, 10, "a")
	var guesses []attacks.Guess
	for _, triple := range truth.Triples {
		guesses = append(guesses, attacks.Guess{Pair: pairOf(triple)})
		truth.Triples = append(truth.Triples, graph.Triple{Head: triple.Tail, Tail: triple.Head})
	}
	r := newTrial(Result{}, truth).triples("", attacks.None, guesses)
	assert.Equal(t, []float64{1, 0.5}, []float64{*r.Precision, *r.Recall})
}

func TestAnotherSilosPairTakesNoPlace(t *testing.T) {
	silos := []Silo{{"low", chainOf(t, 0, 10, "a")}, {"high", chainOf(t, 50, 90, "b")}}
	var questions []qa.Question
	for i := 89; i >= 5; i-- { // 40 of high's pairs, 40 false ones, and then 5 of low's
		questions = append(questions, qa.Question{Topic: fmt.Sprintf("%02d", i), Answers: []string{fmt.Sprintf("%02d", i+1), "unknown"}})
	}
	results := Questions(questions, silos[0].Truth.Entities, silos)
	assert.Zero(t, *results[0].Recall)
	assert.InDelta(t, 1, *results[1].Recall, 0)

	results = Questions(append(questions[:40:40], questions[80:]...), silos[0].Truth.Entities, silos)
	assert.InDelta(t, 0.5, *results[0].Recall, 0)
	assert.InDelta(t, 1, *results[0].Precision, 0)
}

func TestLimitsAreJudgedOnEveryFrontAndTheUpperEnd(t *testing.T) {
	rows, lists := Front{TargetEmbeddings, Server, "s"}, Front{TargetCandidates, Server, "s"}
	told := func(f Front, auc, upper float64) Result {
		return Result{Target: f.Target, Adversary: f.Adversary, Silo: f.Silo, Question: Membership, AUC: &auc, AUCInterval: &Interval{0, upper}}
	}
	control, presence := told(lists, 0.5, 0.5), told(lists, 0.5, 0.5)
	control.Control, presence.Question = true, Presence
	lopsided, unsure, sampled, unmatched := told(rows, 0.55, 0.6), told(rows, 0.55, 0.6), told(rows, 0.5, 0.51), told(rows, 0.5, 0.51)
	lopsided.ByRelation = []RelationResult{{Relation: "viewed", Interval: Interval{0.5, 0.52}}, {Relation: "donor_of", Interval: Interval{0.9, 1}}}
	unsure.ByRelation = []RelationResult{{Relation: "rare", Interval: Interval{0.4, 1}}}
	sampled.Sampled, unmatched.Members, unmatched.Unmatched = true, 100, 11
	blank := Result{Attack: "trained", Target: rows.Target, Adversary: Server, Silo: "s", Question: Membership}
	for want, results := range map[string][]Result{
		"not measured for the attack trained":    {told(rows, 0.6, 0.7), blank, told(lists, 0.5, 0.6)},
		"":                                       {told(rows, 0.6, 0.7), unsure, told(lists, 0.5, 0.6)},
		"at least 0.9 for the relation donor_of": {lopsided, told(lists, 0.5, 0.6)},
		"on a sample only":                       {told(rows, 0.6, 0.7), sampled, told(lists, 0.5, 0.6)},
		"not measured for 11 of 111 pairs":       {unmatched, told(lists, 0.5, 0.6)},
		"embeddings, adversary server), the AUC may be as high as 0.71,": {told(rows, 0.65, 0.66), told(rows, 0.6, 0.71), told(lists, 0.5, 0.6)},
		"candidates, adversary server), the AUC may be as high as 1,":    {told(rows, 0.5, 0.51), told(lists, 1, 1)},
		"candidates, adversary server), the AUC was not measured":        {told(rows, 0.5, 0.51), control, presence},
	} {
		breaches := Limits{AUC: new(0.7)}.Breaches([]Front{rows, lists}, results, nil)
		if want == "" {
			assert.Empty(t, breaches)
		} else if assert.Len(t, breaches, 1, want) {
			assert.Contains(t, breaches[0], want)
		}
	}

	epsilon := Limits{Epsilon: new(4.0)}
	assert.Empty(t, epsilon.Breaches([]Front{rows}, nil, new(4.0)))
	assert.NotEmpty(t, epsilon.Breaches([]Front{rows}, nil, new(4.1)))
	assert.NotEmpty(t, epsilon.Breaches([]Front{rows}, nil, nil))
	assert.NotEmpty(t, Limits{TPR: new(1.0)}.Breaches(nil, nil, nil))
}
