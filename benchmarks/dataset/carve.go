package dataset

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/qa"
)

// Carve holds out about a share of the questions, so that no fact is asked on
// both sides: a model that has seen one wording of a fact can answer another
// from memory. Questions ask the same fact when they have the same topic, and
// either the same answers or the same type.
//
// The split depends on the seed and not on the questions' order, which each
// side keeps. If share > 0 and there are two facts, neither side is empty.
func Carve(questions []qa.Question, share float64, seed uint64) (kept, held []qa.Question) {
	facts := groupByFact(questions, seed)
	isHeld := make([]bool, len(questions))
	if share > 0 && len(facts) > 1 {
		missing := share * float64(len(questions))
		// The first fact is always held and the last always kept.
		for i, fact := range facts[:len(facts)-1] {
			after := missing - float64(len(fact))
			if i > 0 && math.Abs(after) > math.Abs(missing) {
				continue
			}
			missing = after
			for _, question := range fact {
				isHeld[question] = true
			}
		}
	}
	for i, q := range questions {
		if isHeld[i] {
			held = append(held, q)
		} else {
			kept = append(kept, q)
		}
	}
	return kept, held
}

// groupByFact returns the indices of each fact's questions. The facts are
// shuffled by a hash of the seed and their content.
func groupByFact(questions []qa.Question, seed uint64) [][]int {
	hashes := make([][sha256.Size]byte, len(questions))
	order := make([]int, len(questions))
	sets := newDisjointSets(len(questions))
	byAnswers, byType := make(map[[sha256.Size]byte]int), make(map[[2]string]int)
	for i, q := range questions {
		answers := slices.Compact(slices.Sorted(slices.Values(q.Answers)))
		order[i], hashes[i] = i, sha256.Sum256(fmt.Appendf(nil, "%d %q %q", seed, q.Topic, answers))
		joinByKey(sets, byAnswers, hashes[i], i)
		if q.Type != "" {
			joinByKey(sets, byType, [2]string{q.Topic, q.Type}, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return bytes.Compare(hashes[i][:], hashes[j][:]) })

	var facts [][]int
	places := make(map[int]int)
	for _, i := range order {
		root := sets.root(i)
		if _, seen := places[root]; !seen {
			places[root] = len(facts)
			facts = append(facts, nil)
		}
		facts[places[root]] = append(facts[places[root]], i)
	}
	return facts
}

// disjointSets holds each element's parent. A root is its own.
type disjointSets []int

func newDisjointSets(n int) disjointSets {
	sets := make(disjointSets, n)
	for i := range sets {
		sets[i] = i
	}
	return sets
}

func (s disjointSets) root(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// joinByKey puts i in one set with the earlier elements that had the same key.
func joinByKey[K comparable](sets disjointSets, earlier map[K]int, key K, i int) {
	if j, seen := earlier[key]; seen {
		sets[sets.root(i)] = sets.root(j)
	}
	earlier[key] = i
}
