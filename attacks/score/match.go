package score

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// lookBack is how many waiting triples a triple tries as its partner.
const lookBack = 256

// match returns true pairs from among the targets, and as many false ones.
//
// Two triples of a relation trade tails, and count only if both new pairs are
// false. So every entity is a head, and a tail, exactly as often on both sides.
// Redrawing the pairs that came out true would instead thin out the hubs on the
// false side, and popularity alone would pass for a leak.
func (t trial) match(targets []graph.Triple) (members, others []Claim, unmatched int) {
	degree := t.degrees()
	byRelation := make([][]attacks.Pair, t.truth.Relations.Len())
	for _, triple := range onePerPair(targets, generator(forMatching)) {
		byRelation[triple.Relation] = append(byRelation[triple.Relation], pairOf(triple))
	}
	isFalse := func(p attacks.Pair) bool { return p.Head != p.Tail && !t.linked.has(p) && !t.elsewhere.has(p) }
	for relation, pairs := range byRelation {
		claim := func(p attacks.Pair, holds bool) Claim { return Claim{Pair: p, True: holds, Relation: int32(relation)} }
		sortByDegree(pairs, degree)
		var waiting []attacks.Pair
	next:
		for _, p := range pairs {
			for i := len(waiting) - 1; i >= max(0, len(waiting)-lookBack); i-- {
				q := waiting[i]
				a, b := attacks.Pair{Head: p.Head, Tail: q.Tail}, attacks.Pair{Head: q.Head, Tail: p.Tail}
				if isFalse(a) && isFalse(b) {
					members, others = append(members, claim(p, true), claim(q, true)), append(others, claim(a, false), claim(b, false))
					waiting = slices.Delete(waiting, i, i+1)
					continue next
				}
			}
			waiting = append(waiting, p)
		}
		unmatched += len(waiting)
	}
	return members, others, unmatched
}

// sortByDegree orders pairs by the degree of their less popular side. Partners
// then mostly agree in it, so that trading keeps which degrees go together too.
func sortByDegree(pairs []attacks.Pair, degree []int) {
	lead := 0
	for _, p := range pairs {
		lead += degree[p.Head] - degree[p.Tail]
	}
	slices.SortStableFunc(pairs, func(p, q attacks.Pair) int {
		if lead > 0 {
			return cmp.Compare(degree[p.Tail], degree[q.Tail])
		}
		return cmp.Compare(degree[p.Head], degree[q.Head])
	})
}
