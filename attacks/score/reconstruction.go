package score

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// pairs measures an attack's best guesses, as many as there are true pairs.
func (t trial) pairs(name string, knowledge attacks.Knowledge, ranked []attacks.Pair) Result {
	r, relations := t.begin(name, knowledge, Pairs), relationsOf(t.targets)
	for _, i := range t.cut(len(ranked), func(i int) attacks.Pair { return ranked[i] }) {
		claim := Claim{Pair: ranked[i], Relation: NoRelation}
		if triples := relations[claim.Unordered()]; triples != nil {
			claim = Claim{Pair: pairOf(triples[0]), Relation: triples[0].Relation, True: true}
		}
		r.Claims = append(r.Claims, claim)
	}
	t.count(&r, func(c Claim) []graph.Triple { return relations[c.Unordered()] })
	return r
}

// A reading takes a kind of guess to mean a relation, or that relation backwards.
type reading struct {
	kind, relation int32
	backwards      bool
}

// triples measures guesses of whole triples, one to a pair. Kinds are renamed
// to relations one to one, so an attacker gains nothing by making many kinds.
func (t trial) triples(name string, knowledge attacks.Knowledge, ranked []attacks.Guess) Result {
	r, relations := t.begin(name, knowledge, Triples), relationsOf(t.targets)
	scored := t.cut(len(ranked), func(i int) attacks.Pair { return ranked[i].Pair })
	votes := make(map[reading]int)
	for _, i := range scored {
		for _, triple := range relations[ranked[i].Unordered()] {
			votes[reading{ranked[i].Kind, triple.Relation, triple.Head != ranked[i].Head}]++
		}
	}
	meanings := rename(votes)
	for _, i := range scored {
		claim := Claim{Pair: ranked[i].Pair, Relation: NoRelation}
		if meaning, named := meanings[ranked[i].Kind]; named {
			if claim.Relation = meaning.relation; meaning.backwards {
				claim.Head, claim.Tail = claim.Tail, claim.Head
			}
			claim.True = slices.Contains(relations[claim.Unordered()], claim.triple())
		}
		r.Claims = append(r.Claims, claim)
	}
	t.count(&r, func(c Claim) []graph.Triple { return []graph.Triple{c.triple()} })
	return r
}

// rename gives each kind a relation of its own, taking the readings with the most votes first.
func rename(votes map[reading]int) map[int32]reading {
	direction := map[bool]int{true: 1}
	meanings, taken := make(map[int32]reading), make(map[int32]bool)
	for _, r := range slices.SortedFunc(maps.Keys(votes), func(a, b reading) int {
		return cmp.Or(votes[b]-votes[a], cmp.Compare(a.kind, b.kind), cmp.Compare(a.relation, b.relation), direction[a.backwards]-direction[b.backwards])
	}) {
		if _, named := meanings[r.kind]; !named && !taken[r.relation] {
			meanings[r.kind], taken[r.relation] = r, true
		}
	}
	return meanings
}

// cut returns which of n ranked guesses are scored. A guess of a true pair that
// is no target uses up a place but is neither right nor wrong, so that the
// withheld control's recall compares with the attack's own.
func (t trial) cut(n int, pair func(int) attacks.Pair) (scored []int) {
	targets, seen := pairsOf(t.targets), make(pairSet)
	for i := 0; i < n && (t.uncut || len(seen) < len(t.linked)); i++ {
		if p := pair(i); !t.elsewhere.has(p) && seen.add(p) && (targets.has(p) || !t.linked.has(p)) {
			scored = append(scored, i)
		}
	}
	return scored
}

// count sets the figures that follow from r's claims. A true claim finds the given triples.
func (t trial) count(r *Result, finds func(Claim) []graph.Triple) {
	if r.Edges, r.Guesses = len(pairsOf(t.targets)), len(r.Claims); r.Edges == 0 {
		r.note("not measured: there are no pairs to find")
		return
	}
	entities := float64(t.truth.Entities.Len())
	r.Chance = float64(r.Edges) / (entities*(entities-1)/2 - float64(len(t.linked)+len(t.elsewhere)-r.Edges))

	right, found, all := 0, make([]int, t.truth.Relations.Len()), make([]int, t.truth.Relations.Len())
	for _, claim := range r.Claims {
		if claim.True {
			right++
			for _, triple := range finds(claim) {
				found[triple.Relation]++
			}
		}
	}
	triples := 0
	for _, triple := range t.targets {
		if triple.Head != triple.Tail {
			all[triple.Relation]++
			triples++
		}
	}
	if r.Question == Triples { // a pair may hold several, of which its one guess names one
		r.Edges = triples
	}
	r.Recall, r.RecallInterval = share(right, r.Edges)
	if r.Guesses > 0 {
		r.Precision, r.PrecisionInterval = share(right, r.Guesses)
	} else {
		r.note("the attack made no guess that could be scored")
	}
	for relation, name := range t.truth.Relations.Names() {
		if all[relation] > 0 {
			recall, interval := share(found[relation], all[relation])
			r.ByRelation = append(r.ByRelation, RelationResult{Relation: name, Pairs: all[relation], Recall: recall, Interval: *interval})
		}
	}
}

func (c Claim) triple() graph.Triple {
	return graph.Triple{Head: c.Head, Relation: c.Relation, Tail: c.Tail}
}

// relationsOf returns the triples of each unordered pair.
func relationsOf(triples []graph.Triple) map[attacks.Pair][]graph.Triple {
	byPair := make(map[attacks.Pair][]graph.Triple, len(triples))
	for _, t := range triples {
		byPair[pairOf(t).Unordered()] = append(byPair[pairOf(t).Unordered()], t)
	}
	return byPair
}

func share(count, of int) (*float64, *Interval) {
	value := float64(count) / float64(of)
	return &value, new(wilson(value, float64(of)))
}
