package insider

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

func TestAnAnswerShowsTheStepThatTheSiloLacks(t *testing.T) {
	var e Evidence
	e.Plan.Settings, e.Entities = fed.DefaultSettings(), 7
	e.Own = []graph.Triple{{Head: 0, Tail: 1}, {Head: 3, Tail: 4}, {Head: 4, Tail: 5}}
	e.Rounds = []fed.Round{{
		Topics: []int32{0, 3, 6},
		// The silo's own edges explain the second, and the third pushes nothing.
		Pushes: []qa.Push{{Up: 2, Down: 6, Dot: 1}, {Up: 5, Down: 6, Dot: 1}, {}},
	}}
	assert.ElementsMatch(t, []attacks.Pair{{Head: 1, Tail: 2}, {Head: 0, Tail: 2}}, answers(e).Pairs)
}
