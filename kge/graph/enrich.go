package graph

import (
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
)

// MaxChainSize is the most pairs that any join of a chain may produce. A chain
// through a hub (everyone of the same gender) grows with the square of its degree.
const MaxChainSize = 20_000_000

// Enrich returns the graph with the triples that the rules derive from it.
// Rules that need a relation which g lacks do not apply, and derived relations
// get no inverse.
func (g *Graph) Enrich(rules Rules) (*Graph, error) {
	names, triples := slices.Clone(g.Relations.Names()), slices.Clone(g.Triples)
	inverseOf := map[int32]int32{}
	for relation, name := range g.Relations.Names() {
		if rules.Inverts(name) {
			inverseOf[int32(relation)], names = int32(len(names)), append(names, inverseMark+name)
		}
	}
	for _, t := range g.Triples {
		if inverse, ok := inverseOf[t.Relation]; ok {
			triples = append(triples, Triple{t.Tail, inverse, t.Head})
		}
	}
	for _, chain := range rules.Chains {
		pairs, err := g.join(chain)
		if err != nil {
			return nil, err
		}
		for _, pair := range pairs {
			triples = append(triples, Triple{pair.Head, int32(len(names)), pair.Tail})
		}
		if len(pairs) > 0 {
			names = append(names, chain.Name)
		}
	}
	relations := NewVocabulary(names)
	for i, t := range triples {
		triples[i].Relation, _ = relations.ID(names[t.Relation])
	}
	return &Graph{g.Entities, relations, distinct(triples)}, nil
}

// Follow returns the distinct facts that a chain derives, self-loops aside.
func (g *Graph) Follow(chain Chain) ([]Fact, error) {
	pairs, err := g.join(chain)
	if len(pairs) == 0 {
		return nil, err
	}
	return (&Graph{g.Entities, NewVocabulary([]string{chain.Name}), pairs}).Facts(), nil
}

// join returns the pairs that a chain links, as triples of relation 0.
func (g *Graph) join(chain Chain) ([]Triple, error) {
	if slices.ContainsFunc(chain.relations(), func(name string) bool { return !g.Relations.Has(name) }) {
		return nil, nil
	}
	var pairs []Triple
	for head, tails := range g.successors(chain.Path[0]) {
		for _, tail := range tails {
			pairs = append(pairs, Triple{Head: int32(head), Tail: tail})
		}
	}
	for _, step := range chain.Path[1:] {
		successors := g.successors(step)
		size := 0
		for _, pair := range pairs {
			size += len(successors[pair.Tail])
		}
		if size > MaxChainSize {
			return nil, input.Errorf("chain %q would join %d pairs at %q, and the limit is %d; remove it from the rules",
				chain.Name, size, step, MaxChainSize)
		}
		joined := make([]Triple, 0, size)
		for _, pair := range pairs {
			for _, tail := range successors[pair.Tail] {
				joined = append(joined, Triple{Head: pair.Head, Tail: tail})
			}
		}
		pairs = distinct(joined)
	}
	return slices.DeleteFunc(pairs, func(t Triple) bool { return t.Head == t.Tail }), nil
}

// successors lists, for each entity, where one step of a chain leads from it.
func (g *Graph) successors(step string) [][]int32 {
	name, backwards := strings.CutPrefix(step, inverseMark)
	relation, _ := g.Relations.ID(name)
	lists := make([][]int32, g.Entities.Len())
	for _, t := range g.Triples {
		switch {
		case t.Relation != relation:
		case backwards:
			lists[t.Tail] = append(lists[t.Tail], t.Head)
		default:
			lists[t.Head] = append(lists[t.Head], t.Tail)
		}
	}
	return lists
}
