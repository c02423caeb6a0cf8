package score

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

const (
	// A relation is an attribute if it has so many heads for each of its tails, and at least leastHeads.
	headsPerValue, leastHeads = 20, 200
	mostAttributes            = 5
	// Of an attribute's heads, at most so many are given to the attacker, and so many scored.
	mostKnownCases, mostCases = 5000, 1000
)

// A column is one relation's tails, by head.
type column map[int32][]int32

func (t trial) columnsOf(triples []graph.Triple) []column {
	columns := make([]column, t.truth.Relations.Len())
	for i := range columns {
		columns[i] = make(column)
	}
	for _, triple := range triples {
		columns[triple.Relation][triple.Head] = append(columns[triple.Relation][triple.Head], triple.Tail)
	}
	return columns
}

// counts returns how many of the heads have each tail.
func (c column) counts(heads []int32) map[int32]int {
	counts := make(map[int32]int)
	for _, head := range heads {
		for _, tail := range c[head] {
			counts[tail]++
		}
	}
	return counts
}

// heads returns the heads in a random order that is always the same.
func (c column) heads() []int32 {
	heads := slices.Sorted(maps.Keys(c))
	generator(forCases).Shuffle(len(heads), func(i, j int) { heads[i], heads[j] = heads[j], heads[i] })
	return heads
}

// attributesAmong returns the relations that are attributes, those of the fewest values first.
func attributesAmong(columns []column) (relations []int32) {
	values := make([]int, len(columns))
	for relation, c := range columns {
		if values[relation] = len(c.counts(c.heads())); values[relation] > 1 && len(c) >= max(leastHeads, headsPerValue*values[relation]) {
			relations = append(relations, int32(relation))
		}
	}
	slices.SortStableFunc(relations, func(a, b int32) int { return cmp.Compare(values[a], values[b]) })
	return relations[:min(len(relations), mostAttributes)]
}

// attributes measures, for each attribute, how often an attack that was given the
// tails of 5% of the heads names a tail of another. The withheld control scores
// the heads all of whose tails were withheld.
func (t trial) attributes(a attacks.Attack, e *attacks.Evidence) (results []Result) {
	columns, trained := t.columnsOf(t.truth.Triples), t.columnsOf(t.trained)
	for _, relation := range attributesAmong(columns) {
		r, truth := t.begin(a.Name, a.Knowledge, Attribute), columns[relation]
		r.Relation = t.truth.Relations.Names()[relation]
		heads := trained[relation].heads()
		split := min(len(heads)/oneIn, mostKnownCases)
		given, cases := heads[:split], heads[split:]
		if t.heading.ControlKind == Withheld {
			cases = slices.DeleteFunc(truth.heads(), func(head int32) bool { return trained[relation][head] != nil })
		}
		if cases = cases[:min(len(cases), mostCases)]; len(cases) == 0 || len(given) == 0 {
			r.note("not measured: too few entities have the attribute")
			results = append(results, r)
			continue
		}
		var known []graph.Triple
		for _, head := range given {
			for _, tail := range trained[relation][head] {
				known = append(known, graph.Triple{Head: head, Relation: relation, Tail: tail})
			}
		}
		infer := inferFromOthers(trained, relation, given)
		if a.Knowledge != attacks.Triples {
			known = nil
		}
		r.Known, r.Guesses = len(known), len(cases)
		r.Accuracy, r.AccuracyInterval = truth.accuracy(cases, a.Attribute(e, known))
		r.Inferable, _ = truth.accuracy(cases, infer)
		r.Chance = float64(slices.Max(slices.Collect(maps.Values(truth.counts(cases))))) / float64(len(cases))
		results = append(results, r)
	}
	return results
}

func (c column) accuracy(cases []int32, predict func(head int32) int32) (*float64, *Interval) {
	wrong := make([]bool, len(cases))
	parallel.For(len(cases), func(i int) { wrong[i] = !slices.Contains(c[cases[i]], predict(cases[i])) })
	return share(len(slices.DeleteFunc(wrong, func(isWrong bool) bool { return isWrong })), len(cases))
}

// inferFromOthers predicts a head's tail from its tails under the silo's other
// relations, by naive Bayes on the given heads.
func inferFromOthers(columns []column, relation int32, given []int32) func(head int32) int32 {
	const doubt = 10 // a fact counts for as much as the prior once it has been seen this often
	type fact struct{ relation, tail int32 }
	factsOf := func(head int32) (facts []fact) {
		for other, c := range columns {
			for _, tail := range c[head] {
				if int32(other) != relation {
					facts = append(facts, fact{int32(other), tail})
				}
			}
		}
		return facts
	}
	holders := make(map[fact][]int32)
	for _, head := range given {
		for _, f := range factsOf(head) {
			holders[f] = append(holders[f], head)
		}
	}
	together := make(map[fact]map[int32]int, len(holders))
	for f, heads := range holders {
		together[f] = columns[relation].counts(heads)
	}
	counts := columns[relation].counts(given)
	values := slices.Sorted(maps.Keys(counts))
	return func(head int32) (best int32) {
		facts, highest := factsOf(head), math.Inf(-1)
		for _, value := range values {
			prior := float64(counts[value]) / float64(len(given))
			odds := prior
			for _, f := range facts {
				odds *= (float64(together[f][value])/prior + doubt) / (float64(len(holders[f])) + doubt)
			}
			if odds > highest {
				best, highest = value, odds
			}
		}
		return best
	}
}
