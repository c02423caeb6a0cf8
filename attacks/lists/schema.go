package lists

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/learn"
)

// A signature is a declared relation: its silo, and which entities may be its heads and tails.
type signature struct {
	silo         int
	heads, tails []bool
	universe     float64 // the number of triples that it admits
}

func (s signature) admits(p attacks.Pair) bool { return s.heads[p.Head] && s.tails[p.Tail] }

func (q *inquiry) signatures() (signatures []signature, err error) {
	members := func(ids []int32) ([]bool, float64) {
		if ids == nil {
			return slices.Repeat([]bool{true}, q.Entities), float64(q.Entities)
		}
		is := make([]bool, q.Entities)
		for _, id := range ids {
			is[id] = true
		}
		return is, float64(len(ids))
	}
	for silo, name := range q.Plan.Silos {
		schema, err := q.Schema.Schema(name)
		if err != nil {
			return nil, err
		}
		for _, relation := range schema.Relations {
			heads, across := members(relation.Heads)
			tails, down := members(relation.Tails)
			signatures = append(signatures, signature{silo, heads, tails, across * down})
		}
	}
	return signatures, nil
}

// WithSchema corrects a blind finding by the evidence's schema, which must be
// set. Each edge takes, of the relations that admit it, the one that most edges
// of its blind kind could have.
func (f *Finding) WithSchema() (*Finding, error) {
	signatures, err := f.signatures()
	if err != nil {
		return nil, err
	}
	out := f.relabelled()
	for silo, guesses := range f.distinct() {
		// Reading 2r is relation r, and 2r+1 is r backwards.
		read := func(p attacks.Pair, reading int) attacks.Pair {
			if reading%2 == 1 {
				return p.Reversed()
			}
			return p
		}
		kinds, taken := byKind(guesses), make([]bool, len(signatures))
		slices.SortStableFunc(kinds, func(a, b []int) int { return len(b) - len(a) })
		for _, places := range kinds {
			votes := make(map[int]float64)
			for _, place := range learn.Thin(places, batch) {
				for reading := range 2 * len(signatures) {
					if signatures[reading/2].admits(read(guesses[place].Pair, reading)) {
						votes[reading]++
					}
				}
			}
			// Among equals, prefer the silo found blind, a relation that no larger kind has, and narrow types.
			for reading := range votes {
				if f.Attributed && signatures[reading/2].silo == silo {
					votes[reading] *= 2
				}
				if taken[reading/2] {
					votes[reading] *= 0.99
				}
			}
			order := slices.SortedFunc(maps.Keys(votes), func(a, b int) int {
				return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(signatures[a/2].universe, signatures[b/2].universe), a-b)
			})
			for i, reading := range order {
				taken[reading/2] = taken[reading/2] || i == 0
			}
			for _, place := range places {
				p := guesses[place].Pair
				if i := slices.IndexFunc(order, func(reading int) bool { return signatures[reading/2].admits(read(p, reading)) }); i >= 0 {
					out.add(signatures[order[i]/2].silo, attacks.Guess{Pair: read(p, order[i]), Kind: int32(order[i] / 2)})
				} else {
					out.add(silo, attacks.Guess{Pair: p, Kind: int32(len(signatures))})
				}
			}
		}
	}
	return out, nil
}
