package qa_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fedpriv/fedpriv/qa"
)

func TestRank(t *testing.T) {
	nan := float32(math.NaN())
	for name, c := range map[string]struct {
		values  []float32
		answers []int32
		rank    int
	}{
		"the best answer counts":     {[]float32{9, 1, 5, 7}, []int32{11, 12}, 3},
		"answers do not compete":     {[]float32{1, 5, 5, 2}, []int32{11, 12}, 1},
		"ties are lost":              {[]float32{3, 3, 3, 3}, []int32{10}, 4},
		"NaN earns nothing":          {[]float32{nan, nan, nan, nan}, []int32{10}, 4},
		"no answer among candidates": {[]float32{1, 2, 3, 4}, []int32{99}, qa.Miss},
	} {
		assert.Equal(t, c.rank, qa.Scores{Candidates: []int32{10, 11, 12, 13}, Values: c.values}.Rank(c.answers), name)
	}
}

func TestFloorAnswersByWording(t *testing.T) {
	ask := func(text string, answers ...string) qa.Question {
		return qa.Question{Text: text, Mention: [2]int{0, 1}, Answers: answers}
	}
	train := []qa.Question{ask("a when", "1990"), ask("b when", "1990", "1991"), ask("c where", "Oslo")}
	test := []qa.Question{ask("d when", "1991"), ask("e where", "1990"), ask("f how", "Oslo", "1990")}
	assert.Equal(t, []int{2, qa.Miss, 1}, qa.Floor(train, test))
}

func ExampleSummarize() {
	fmt.Printf("%+v\n", qa.Summarize([]int{1, 4, 8, qa.Miss}))
	// Output: {Questions:4 Coverage:0.75 MRR:0.34375 Hits1:0.25 Hits3:0.25 Hits5:0.5 Hits10:0.75}
}
