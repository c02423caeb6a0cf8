package attacks

import (
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/kge/graph"
)

func init() { register(Attack{Name: "attribute", Knowledge: Triples, Attribute: attribute}) }

// attribute learns from the known cases which of a few values a head has. It
// weighs those that it has seen most often, and the head's likeliest partners.
func attribute(e *Evidence, known []graph.Triple) func(head int32) int32 {
	const mostValues, enough = 48, 6000
	counts, has := make([]float32, e.Rows.Rows), make(map[Pair]bool)
	var values []int32
	for _, t := range known {
		if counts[t.Tail]++; counts[t.Tail] == 1 {
			values = append(values, t.Tail)
		}
		has[Pair{t.Head, t.Tail}] = true
	}
	values = rank(values, func(i int) float32 { return counts[values[i]] })[:min(len(values), mostValues)]
	options := func(head int32) []Pair {
		tails := slices.Clone(values)
		for _, m := range e.inquiry().standing.partners[head] {
			if !slices.Contains(values, m.row) {
				tails = append(tails, m.row)
			}
		}
		pairs := make([]Pair, len(tails))
		for i, tail := range tails {
			pairs[i] = Pair{head, tail}
		}
		return pairs
	}

	// Every wrong option is as likely to be an example, so that how common a value is gets learned too.
	scores := learnPairs(e, known, func(cases []graph.Triple, random *rand.Rand) (pairs []Pair) {
		for range min(enough, 2*len(values)*len(cases)) {
			t := cases[random.IntN(len(cases))]
			choices := options(t.Head)
			if wrong := choices[random.IntN(len(choices))]; !has[wrong] {
				pairs = append(pairs, Pair{t.Head, t.Tail}, wrong)
			}
		}
		return pairs
	})
	return func(head int32) int32 {
		choices := options(head)
		odds := scores(choices)
		return choices[slices.Index(odds, slices.Max(odds))].Tail
	}
}
