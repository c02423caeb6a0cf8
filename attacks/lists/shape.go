package lists

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// readShape sorts each silo's edges into relations with no rows to go by.
func (f *Finding) readShape() {
	f.orient()
	for _, guesses := range f.distinct() {
		sortTails(guesses, f.Entities)
	}
}

// orient turns the guesses of each kind one way. Heads and tails differ in
// their degrees and in the kinds that they take part in, so the first principal
// direction of that difference runs from the one to the other.
func (f *Finding) orient() {
	const roleColumns, enough = 30, 4000
	roles, column := matrix.New(f.Entities, roleColumns+2), 0
	for _, guesses := range f.distinct() {
		for _, g := range guesses {
			for _, end := range [2]int32{g.Head, g.Tail} {
				roles.Row(int(end))[(column+int(g.Kind))%roleColumns] = 1
			}
		}
		column += len(byKind(guesses))
	}
	for entity := range int32(f.Entities) {
		f.describeDegrees(roles.Row(int(entity))[roleColumns:], entity)
		kernel.Scale(0.25, roles.Row(int(entity))[roleColumns:])
	}
	for _, guesses := range f.distinct() {
		for _, places := range byKind(guesses) {
			sample := learn.Thin(places, enough)
			differences := matrix.New(len(sample), roles.Cols)
			for i, place := range sample {
				kernel.Combine(differences.Row(i), 1, roles.Row(int(guesses[place].Tail)), -1, roles.Row(int(guesses[place].Head)))
			}
			axis, _ := learn.Principal(differences, 1)
			if axis.Data[roleColumns] < 0 { // tails are the busier side
				kernel.Scale(-1, axis.Data)
			}
			for _, place := range places {
				if g := &guesses[place]; kernel.Dot(axis.Data, roles.Row(int(g.Tail))) < kernel.Dot(axis.Data, roles.Row(int(g.Head))) {
					g.Pair = g.Reversed()
				}
			}
		}
	}
}

// describeDegrees sets two features: an entity's log degree, and the mean of its neighbours'.
func (q *inquiry) describeDegrees(features []float32, entity int32) {
	features[0] = log(1 + q.web.Degree(entity))
	for _, other := range q.web.Of(entity) {
		features[1] += log(1+q.web.Degree(other)) / float32(q.web.Degree(entity))
	}
}

// sortTails gives each tail a kind, the busiest first. The values of one
// relation exclude each other, as two years of birth do, so a tail joins the
// kind that its heads most lack. Small tails that exclude nothing make up kind 0.
func sortTails(guesses []attacks.Guess, entities int) {
	const leastDegree, again = 30, 0.5 // a head takes a second value half as often as a first
	byTail, heads := make(map[int32][]int), make(map[int32]bool)
	for i, g := range guesses {
		byTail[g.Tail], heads[g.Head] = append(byTail[g.Tail], i), true
	}
	has := make([]uint64, entities) // a bit for each kind that a head has
	covered := []int{0}             // the heads that have each kind
	for _, tail := range slices.SortedFunc(maps.Keys(byTail), func(a, b int32) int { return cmp.Or(len(byTail[b])-len(byTail[a]), cmp.Compare(a, b)) }) {
		places, logOdds := byTail[tail], make([]float32, len(covered))
		for kind := 1; kind < len(covered); kind++ {
			share := float32(covered[kind]) / float32(len(heads)+1)
			for _, place := range places {
				if logOdds[kind] -= log(1 - (1-again)*share); has[guesses[place].Head]&(1<<kind) != 0 {
					logOdds[kind] += log(float32(again))
				}
			}
		}
		logOdds[0] = 1
		kind := greatest(logOdds)
		if kind == 0 && len(places) >= max(leastDegree, len(heads)/100) && len(covered) < mostClusters {
			kind, covered = len(covered), append(covered, 0)
		}
		for _, place := range places {
			g := &guesses[place]
			if g.Kind = int32(kind); has[g.Head]&(1<<kind) == 0 {
				has[g.Head] |= 1 << kind
				covered[kind]++
			}
		}
	}
}
