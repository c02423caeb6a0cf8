// Package graph holds a knowledge graph: its triples and vocabulary, the rules
// that enrich it, and the unlabelled neighbourhoods that candidates come from.
//
// Start with [New], which numbers named facts.
package graph

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A Fact is a triple by name, as files hold it.
type Fact struct{ Head, Relation, Tail string }

// A Triple is a fact by number.
type Triple struct{ Head, Relation, Tail int32 }

// Compare orders triples by head, then tail, then relation.
func (t Triple) Compare(u Triple) int {
	return cmp.Or(cmp.Compare(t.Head, u.Head), cmp.Compare(t.Tail, u.Tail), cmp.Compare(t.Relation, u.Relation))
}

// A Graph is a set of triples over a vocabulary that may be wider than they are.
type Graph struct {
	Entities  *Vocabulary
	Relations *Vocabulary
	Triples   []Triple // distinct, in the order of [Triple.Compare]
}

// New numbers the facts. Neither their order nor their repeats leave a trace.
func New(entities *Vocabulary, facts []Fact) (*Graph, error) {
	g := &Graph{entities, Relations(facts), make([]Triple, len(facts))}
	for i, fact := range facts {
		head, knownHead := entities.ID(fact.Head)
		tail, knownTail := entities.ID(fact.Tail)
		if !knownHead || !knownTail {
			missing := fact.Head
			if knownHead {
				missing = fact.Tail
			}
			return nil, input.Errorf("entity %q is not in the vocabulary; add it to the entities file", missing)
		}
		relation, _ := g.Relations.ID(fact.Relation)
		g.Triples[i] = Triple{head, relation, tail}
	}
	g.Triples = distinct(g.Triples)
	return g, nil
}

// Entities returns the vocabulary of the facts' heads and tails.
func Entities(facts []Fact) *Vocabulary {
	v := &Vocabulary{ids: map[string]int32{}}
	for _, fact := range facts {
		v.add(fact.Head)
		v.add(fact.Tail)
	}
	return v.numbered()
}

// Relations returns the vocabulary of the facts' relations.
func Relations(facts []Fact) *Vocabulary {
	v := &Vocabulary{ids: map[string]int32{}}
	for _, fact := range facts {
		v.add(fact.Relation)
	}
	return v.numbered()
}

// Facts returns the triples by name.
func (g *Graph) Facts() []Fact {
	entities, relations := g.Entities.Names(), g.Relations.Names()
	facts := make([]Fact, len(g.Triples))
	for i, t := range g.Triples {
		facts[i] = Fact{entities[t.Head], relations[t.Relation], entities[t.Tail]}
	}
	return facts
}

func distinct(triples []Triple) []Triple {
	slices.SortFunc(triples, Triple.Compare)
	return slices.Compact(triples)
}
