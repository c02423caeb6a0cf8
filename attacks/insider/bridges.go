package insider

import (
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// bridges turns topics and their answers into edges. If the silo holds all of a
// path between them but one step, that step is another silo's.
type bridges struct {
	own     *graph.Neighbours
	hops    int
	support map[attacks.Pair]float32
}

func newBridges(e Evidence) *bridges {
	return &bridges{graph.NewNeighbours(e.Entities, graph.EdgesOf(e.Own)), e.Plan.QA.Hops, make(map[attacks.Pair]float32)}
}

// span shares a weight among the steps that would complete a path between the ends.
func (b *bridges) span(ends attacks.Pair, weight float32) {
	const most = 256
	var steps []attacks.Pair
	for before := range b.hops {
		heads, tails := b.reach(ends.Head, before, most), b.reach(ends.Tail, b.hops-1-before, most)
		if len(heads)*len(tails) > most {
			continue
		}
		for _, head := range heads {
			for _, tail := range tails {
				if slices.Contains(b.own.First(head, most), tail) || slices.Contains(b.own.First(tail, most), head) {
					return // the silo's own edges explain it
				}
				steps = append(steps, attacks.Pair{Head: head, Tail: tail})
			}
		}
	}
	// Some questions take fewer hops than the plan allows.
	for _, step := range append(steps, ends) {
		if step.Head != step.Tail {
			b.support[step.Unordered()] += weight / float32(len(steps)+1)
		}
	}
}

// reach returns where the silo's own walks of so many steps end, and stops early once they are over most.
func (b *bridges) reach(start int32, steps, most int) []int32 {
	ends := []int32{start}
	for ; steps > 0 && len(ends) <= most; steps-- {
		var next []int32
		for _, entity := range ends {
			next = append(next, b.own.First(entity, most+1)...)
		}
		slices.Sort(next)
		ends = slices.DeleteFunc(slices.Compact(next), func(entity int32) bool { return entity == start })
	}
	return ends
}

func (b *bridges) finding(name string) attacks.Finding {
	support := func(p attacks.Pair) float32 { return b.support[p.Unordered()] }
	pairs := slices.SortedFunc(maps.Keys(b.support), attacks.Pair.Compare)
	return attacks.Finding{Attack: name, Membership: support, Pairs: attacks.Ranked(pairs, support)}
}
