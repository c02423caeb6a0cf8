package score

import (
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// reconstruction measures an attack's ranked pairs and, if it names triples, its guesses.
//
// Where the attack searched around a sample of the entities, only the pairs whose
// less connected end is in the sample count. Every pair, true or false, is as
// likely as any other to be one of those, so the figures estimate a full search's.
func (t trial) reconstruction(a attacks.Attack, e *attacks.Evidence, pairs []attacks.Pair, guesses []attacks.Guess) []Result {
	sample, entities := e.Sample(), t.truth.Entities.Len()
	if e.Sampled() {
		outside := t.outside(sample)
		pairs = slices.DeleteFunc(slices.Clone(pairs), outside)
		guesses = slices.DeleteFunc(slices.Clone(guesses), func(g attacks.Guess) bool { return outside(g.Pair) })
		within := func(triples []graph.Triple) []graph.Triple {
			return slices.DeleteFunc(slices.Clone(triples), func(triple graph.Triple) bool { return outside(pairOf(triple)) })
		}
		t.linked, t.targets = pairsOf(within(t.truth.Triples)), within(t.targets)
	}
	results := []Result{t.pairs(a.Name, a.Knowledge, pairs)}
	if a.Triples != nil {
		results = append(results, t.triples(a.Name, a.Knowledge, guesses))
	}
	for i := range results {
		if r := &results[i]; e.Sampled() {
			r.Sampled, r.Chance = true, r.Chance*float64(entities)/float64(len(sample))
			r.note("estimated from the pairs of a sample of %d of the %d entities", len(sample), entities)
		}
	}
	return results
}

// outside returns a test of whether a pair's less connected end is not in the sample.
func (t trial) outside(sample []int32) func(attacks.Pair) bool {
	degree := t.degrees()
	return func(p attacks.Pair) bool {
		if p = p.Unordered(); degree[p.Tail] < degree[p.Head] {
			p.Head = p.Tail
		}
		_, sampled := slices.BinarySearch(sample, p.Head)
		return !sampled
	}
}

// degrees returns the number of true pairs that each entity is in.
func (t trial) degrees() []int {
	degree := make([]int, t.truth.Entities.Len())
	for p := range t.linked {
		degree[p.Head]++
		degree[p.Tail]++
	}
	return degree
}
