package attacks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/kge/graph"
)

// A span is the entities of one type.
type span struct{ first, size int }

// A sketch draws the triples of a made-up silo.
type sketch struct {
	*rand.Rand
	entities, relations int
	triples             []graph.Triple
}

// drawGraph returns a silo of a random shape over so many entities, some of which
// it does not know. It mixes the kinds of relation that knowledge graphs have,
// unless it is plain: then all of them join one type to others of about its size.
func drawGraph(random *rand.Rand, entities int, plain bool) *graph.Graph {
	s := &sketch{Rand: random}
	subjects := s.span(int(float64(entities) * s.between(0.2, 0.5)))
	known := int(float64(entities) * s.between(0.55, 1.1))
	room := func(size float64) span { return s.span(max(0, min(int(size), min(known, entities)-s.entities))) }
	appetite := [...]float64{s.Float64(), s.Float64(), s.Float64() / 2} // for partners, values and kin
	appetite[s.IntN(len(appetite))] = 0
	if plain {
		appetite = [...]float64{1, 0, 0}
	}
	for want := 1 + s.IntN(5); s.relations < want && (!plain || s.entities < min(known, entities)-1); {
		switch choice := s.Float64() * (appetite[0] + appetite[1] + appetite[2]); {
		case choice < appetite[0]:
			s.partners(subjects, room(float64(subjects.size)*s.between(0.15, 2)))
		case choice < appetite[0]+appetite[1]:
			s.link(subjects, room(s.between(2, float64(entities)/10)), nil)
		default:
			s.kin(subjects)
		}
	}
	// Ids are shuffled, so that they say nothing of types.
	ids := s.Perm(entities)
	for i, t := range s.triples {
		s.triples[i].Head, s.triples[i].Tail = int32(ids[t.Head]), int32(ids[t.Tail])
	}
	slices.SortFunc(s.triples, graph.Triple.Compare)
	return &graph.Graph{Entities: numbered(entities), Relations: numbered(s.relations), Triples: slices.Compact(s.triples)}
}

func numbered(n int) *graph.Vocabulary {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	return graph.NewVocabulary(names)
}

// between draws a number whose logarithm is uniform.
func (s *sketch) between(least, most float64) float64 {
	return least * math.Pow(most/least, s.Float64())
}

func (s *sketch) span(size int) span {
	s.entities += size
	return span{s.entities - size, size}
}

func (s *sketch) add(head, tail int) {
	if head != tail {
		s.triples = append(s.triples, graph.Triple{Head: int32(head), Relation: int32(s.relations), Tail: int32(tail)})
	}
}

// link adds a relation with skewed tails, and returns a tail of each head that has
// one. A head may take its tail from earlier, or from a community of heads.
func (s *sketch) link(heads, tails span, earlier map[int]int) map[int]int {
	if tails.size < 2 {
		tails = heads
	}
	coverage, more, skew := s.between(0.25, 1.3), 0.7*math.Pow(s.Float64(), 2), s.between(1, 5)
	repeat, local, communities := 0.6*s.Float64(), s.Float64(), 1+int(s.between(0.01, 0.3)*float64(tails.size))
	chosen := make(map[int]int)
	for head := heads.first; head < heads.first+heads.size; head++ {
		for again := coverage; s.Float64() < again; again = more {
			tail := int(math.Pow(s.Float64(), skew) * float64(tails.size))
			if s.Float64() < local {
				tail = (tail - tail%communities + head%communities) % tails.size
			}
			tail += tails.first
			if before, has := earlier[head]; has && s.Float64() < repeat {
				tail = before
			}
			s.add(head, tail)
			chosen[head] = tail
		}
	}
	s.relations++
	return chosen
}

// partners adds one or more relations between the same two types.
func (s *sketch) partners(heads, tails span) {
	chosen := s.link(heads, tails, nil)
	for s.Float64() < 0.45 {
		chosen = s.link(heads, tails, chosen)
	}
}

// kin adds a relation within a type, in small trees, and perhaps a symmetric one.
func (s *sketch) kin(among span) {
	reach, coverage := 2+s.IntN(8), s.between(0.3, 0.9)
	for i := reach; i < among.size; i++ {
		if s.Float64() < coverage {
			s.add(among.first+i, among.first+i-1-s.IntN(reach))
		}
	}
	if s.relations++; s.IntN(2) == 0 {
		for range among.size / 5 {
			a, b := among.first+s.IntN(among.size), among.first+s.IntN(among.size)
			s.add(a, b)
			s.add(b, a)
		}
		s.relations++
	}
}
