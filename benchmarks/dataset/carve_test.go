package dataset

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/qa"
)

func sameFact(a, b qa.Question) bool {
	within := func(x, y []string) bool {
		return !slices.ContainsFunc(x, func(s string) bool { return !slices.Contains(y, s) })
	}
	return a.Topic == b.Topic && (a.Type != "" && a.Type == b.Type || within(a.Answers, b.Answers) && within(b.Answers, a.Answers))
}

func TestCarveProperties(t *testing.T) {
	letter := rapid.SampledFrom([]string{"", "a", "b", "c"})
	question := rapid.Custom(func(t *rapid.T) qa.Question {
		return qa.Question{Topic: letter.Draw(t, "topic"), Type: letter.Draw(t, "type"), Answers: rapid.SliceOfN(letter, 0, 3).Draw(t, "answers")}
	})
	rapid.Check(t, func(t *rapid.T) {
		questions := rapid.SliceOfN(question, 0, 20).Draw(t, "questions")
		share, seed := rapid.Float64Range(1e-9, 1).Draw(t, "share"), rapid.Uint64().Draw(t, "seed")
		kept, held := Carve(questions, share, seed)
		require.ElementsMatch(t, questions, slices.Concat(kept, held))
		for _, a := range kept {
			for _, b := range held {
				require.False(t, sameFact(a, b), "%v and %v", a, b)
			}
		}
		if slices.ContainsFunc(questions, func(q qa.Question) bool { return q.Topic != questions[0].Topic }) {
			require.NotEmpty(t, kept)
			require.NotEmpty(t, held)
		}
		_, again := Carve(rapid.Permutation(questions).Draw(t, "shuffled"), share, seed)
		require.ElementsMatch(t, held, again)
	})
}

func TestCarveFollowsShareAndSeed(t *testing.T) {
	var questions []qa.Question
	for i := range 3000 {
		questions = append(questions, qa.Question{Text: fmt.Sprintf("%04d", i), Topic: "a", Answers: []string{fmt.Sprint(i % 1000)}})
	}
	for share, want := range map[float64]int{-1: 0, 0: 0, math.NaN(): 0, 1e-9: 3, 0.1: 300, 0.5: 1500, 1: 2997, math.Inf(1): 2997} {
		_, held := Carve(questions, share, 1)
		assert.Len(t, held, want, "share %v", share)
	}
	_, one := Carve(questions, 0.1, 1)
	_, two := Carve(questions, 0.1, 2)
	assert.NotEqual(t, one, two)
	for i := 1; i < len(one); i++ {
		require.Less(t, one[i-1].Text, one[i].Text)
	}
}
