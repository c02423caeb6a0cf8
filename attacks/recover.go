package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

func init() {
	register(Attack{Name: "relations", Knowledge: None, Triples: func(e *Evidence) []Guess { return e.inquiry().guesses(hopeless) }})
}

// Recover names the silo's triples from its rows alone, likeliest first. It
// names as many as it holds to be likelier true than false. Kind 0 is that of
// the most guesses, and each kind points to the side with the fewer entities.
func Recover(e *Evidence) []Guess { return e.inquiry().guesses(0) }

// Relations estimates the secret relation vectors: row k is the direction of that
// of [Recover]'s kind k. A silo's own may point the other way.
func Relations(e *Evidence) matrix.Matrix {
	relations, link := matrix.Matrix{Cols: e.Rows.Cols}, make([]float32, e.Rows.Cols)
	guesses := Recover(e)
	for _, guess := range guesses {
		relations.Rows = max(relations.Rows, int(guess.Kind)+1)
	}
	relations.Data = make([]float32, relations.Rows*relations.Cols)
	for _, guess := range guesses {
		e.geometry.link(link, e.Rows, guess.Pair)
		kernel.Axpy(1, link, relations.Row(int(guess.Kind)))
	}
	normalize(relations)
	return relations
}

// guesses returns as many triples as there are pairs above some log odds, likeliest first.
func (q *inquiry) guesses(least float32) []Guess {
	s := q.standing
	// The lean of a relation is positive if its tails have more links than its heads.
	var lean, sure [kinds]float32
	guesses := make([]Guess, len(q.pairs))
	for i, p := range q.pairs {
		head, tail := s.role(i, 0), s.role(i, 1)
		tilt := log(faint+s.degrees[tail]) - log(faint+s.degrees[head])
		// Where the link does not tell the direction, the ends' degrees have to.
		if head.centre%2 == 1 || head.centre == tail.centre && tilt < 0 {
			p, tilt = p.Reversed(), -tilt
		}
		kind := head.centre / 2
		guesses[i] = Guess{p, kind}
		lean[kind] += s.chances[i] * tilt
		sure[kind] += bit(q.odds[i] > 0)
	}
	order, count := rank(spread(kinds, kinds), func(kind int) float32 { return sure[kind] }), 0
	for i, guess := range guesses {
		if lean[guess.Kind] < 0 {
			guesses[i].Pair = guess.Reversed()
		}
		guesses[i].Kind = int32(slices.Index(order, guess.Kind))
		if q.odds[i] > least {
			count++
		}
	}
	merits := q.merits()
	return rank(guesses, func(i int) float32 { return merits[i] })[:count]
}

// merits adds to each pair's odds what judges, who see one pair at a time, weigh
// too little. Every entity that the silo knows has some link, and a pair whose
// ends are already joined by better ones may be near by way of those.
func (q *inquiry) merits() []float32 {
	merits := make([]float32, len(q.pairs))
	for i, p := range q.pairs {
		fewest := min(q.standing.ties[p.Head].degree, q.standing.ties[p.Tail].degree)
		merits[i] = q.odds[i] + 2*q.likeness[i]/q.typical - log(max(0.1, fewest))/2
	}
	parents := spread(q.Rows.Rows, q.Rows.Rows)
	root := func(entity int32) int32 {
		for parents[entity] != entity {
			parents[entity] = parents[parents[entity]]
			entity = parents[entity]
		}
		return entity
	}
	for _, i := range rank(spread(len(merits), len(merits)), func(i int) float32 { return merits[i] }) {
		if a, b := root(q.pairs[i].Head), root(q.pairs[i].Tail); a != b {
			parents[a] = b
			merits[i]++
		}
	}
	return merits
}
