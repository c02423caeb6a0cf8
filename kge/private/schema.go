// Package private releases a silo's graph under differential privacy, either as
// triples or as embeddings.
//
// Declare a [Schema], then call [Randomize] for randomised response or [Train]
// for DP-SGD. The guarantee of each covers all that it returns, between two
// graphs that fit the schema and differ by one added or removed triple. Every
// argument but the facts and the secret is public, and so must not be computed
// from the facts. Errors may quote a fact, and must stay in the silo. How long
// a call takes is not covered.
package private

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Schema says which triples a silo could hold. It is public: one that was
// read off the triples voids the guarantee.
type Schema struct {
	Entities  *graph.Vocabulary
	Relations []Relation
}

// A Relation lists the ids of the entities that may be its heads and its tails.
// A nil list admits every entity, and an empty one none.
type Relation struct {
	Name         string
	Heads, Tails []int32
}

// resolve returns a copy of the schema in which every list is spelt out, sorted
// and distinct, so that each possible triple has one place in it.
func (s Schema) resolve() (Schema, error) {
	everyone := make([]int32, s.Entities.Len())
	for id := range everyone {
		everyone[id] = int32(id)
	}
	s.Relations = slices.Clone(s.Relations)
	declared := make(map[string]bool)
	for i := range s.Relations {
		r := &s.Relations[i]
		if declared[r.Name] {
			return s, input.Errorf("the schema declares relation %q twice; keep one", r.Name)
		}
		declared[r.Name] = true
		for _, ids := range []*[]int32{&r.Heads, &r.Tails} {
			if *ids == nil {
				*ids = everyone
				continue
			}
			if slices.ContainsFunc(*ids, func(id int32) bool { return id < 0 || int(id) >= len(everyone) }) {
				return s, input.Errorf("relation %q lists an entity outside the vocabulary; use ids from 0 to %d", r.Name, len(everyone)-1)
			}
			*ids = slices.Compact(slices.Sorted(slices.Values(*ids)))
		}
	}
	return s, nil
}

// number returns the distinct facts in sorted order, with relations numbered as
// the schema lists them. The schema must be resolved.
func (s Schema) number(facts []graph.Fact) ([]graph.Triple, error) {
	g, err := graph.New(s.Entities, facts)
	if err != nil {
		return nil, err
	}
	inSchema := make([]int, g.Relations.Len())
	for id, name := range g.Relations.Names() {
		inSchema[id] = slices.IndexFunc(s.Relations, func(r Relation) bool { return r.Name == name })
		if inSchema[id] < 0 {
			return nil, input.Errorf("relation %q is not in the schema; declare it, or remove its triples", name)
		}
	}
	for i := range g.Triples {
		t := &g.Triples[i]
		t.Relation = int32(inSchema[t.Relation])
		if _, fits := s.Relations[t.Relation].place(*t); !fits {
			return nil, input.Errorf("the triple %q does not fit its relation's declared heads and tails; correct the types, or remove it", s.fact(*t))
		}
	}
	return g.Triples, nil
}

func (s Schema) fact(t graph.Triple) graph.Fact {
	names := s.Entities.Names()
	return graph.Fact{Head: names[t.Head], Relation: s.Relations[t.Relation].Name, Tail: names[t.Tail]}
}

// universe counts the pairs that a resolved relation could link.
func (r Relation) universe() uint64 { return uint64(len(r.Heads)) * uint64(len(r.Tails)) }

// place numbers those pairs by head and then tail.
func (r Relation) place(t graph.Triple) (place uint64, fits bool) {
	head, headFits := slices.BinarySearch(r.Heads, t.Head)
	tail, tailFits := slices.BinarySearch(r.Tails, t.Tail)
	return uint64(head)*uint64(len(r.Tails)) + uint64(tail), headFits && tailFits
}

// pair is the inverse of place.
func (r Relation) pair(place uint64) (head, tail int32) {
	tails := uint64(len(r.Tails))
	return r.Heads[place/tails], r.Tails[place%tails]
}
