package insider

import (
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
)

// answers reads the pushes of secure fusion. What is pushed up answers a
// question about the topic, so a path joins the two. That shows even if every
// entity is a candidate.
func answers(e Evidence) attacks.Finding {
	seen := make(map[attacks.Pair]bool)
	for _, round := range e.Rounds {
		for i, push := range round.Pushes {
			if push.Dot != 0 {
				seen[attacks.Pair{Head: round.Topics[i], Tail: push.Up}] = true
			}
		}
	}
	b := newBridges(e)
	for _, p := range slices.SortedFunc(maps.Keys(seen), attacks.Pair.Compare) {
		b.span(p, 1)
	}
	return b.finding("answers")
}
