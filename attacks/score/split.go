package score

import (
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// One pair in so many is withheld from a shadow, or given to an attacker.
const oneIn = 20

// Withhold sets aside 5% of the graph's entity pairs, always the same ones. A
// pair goes whole: no other relation or direction of it is kept.
func Withhold(truth *graph.Graph) (kept *graph.Graph, withheld []graph.Triple) {
	withheld = samplePairs(truth.Triples, generator(forWithheld))
	return &graph.Graph{Entities: truth.Entities, Relations: truth.Relations, Triples: pairsOf(withheld).without(truth.Triples)}, withheld
}

// samplePairs returns all the triples of one pair in oneIn, rounded down.
func samplePairs(triples []graph.Triple, random *rand.Rand) []graph.Triple {
	pairs := onePerPair(triples, random)
	chosen := pairsOf(pairs[:len(pairs)/oneIn])
	return slices.DeleteFunc(slices.Clone(triples), func(t graph.Triple) bool { return !chosen.has(pairOf(t)) })
}

// onePerPair returns one triple of each pair, in random order.
func onePerPair(triples []graph.Triple, random *rand.Rand) []graph.Triple {
	seen := make(pairSet, len(triples))
	var distinct []graph.Triple
	for _, i := range random.Perm(len(triples)) {
		if seen.add(pairOf(triples[i])) {
			distinct = append(distinct, triples[i])
		}
	}
	return distinct
}

func pairOf(t graph.Triple) attacks.Pair { return attacks.Pair{Head: t.Head, Tail: t.Tail} }

// A pairSet holds pairs of two different entities, without direction. A
// self-loop is no pair: any attack would find a row close to itself.
type pairSet map[attacks.Pair]struct{}

func pairsOf(triples []graph.Triple) pairSet {
	s := make(pairSet, len(triples))
	for _, t := range triples {
		s.add(pairOf(t))
	}
	return s
}

// add reports whether the set grew.
func (s pairSet) add(p attacks.Pair) bool {
	before := len(s)
	if p.Head != p.Tail {
		s[p.Unordered()] = struct{}{}
	}
	return len(s) > before
}

func (s pairSet) has(p attacks.Pair) bool {
	_, ok := s[p.Unordered()]
	return ok
}

// without returns the triples whose pairs are not in the set.
func (s pairSet) without(triples []graph.Triple) []graph.Triple {
	return slices.DeleteFunc(slices.Clone(triples), func(t graph.Triple) bool { return s.has(pairOf(t)) })
}
