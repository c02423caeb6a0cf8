package sums

import (
	"cmp"
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

// Walks looks for the graph whose walks best explain the candidate lists, given
// the pairs that the adversary knows. It reads no sums, so a silo can run it too.
// Only some entities are topics, so edges must be told from how lists overlap.
func Walks(ctx context.Context, e Evidence, known []attacks.Pair) attacks.Finding {
	a := newAsked(e)
	if e.Plan.QA.Hops == 1 {
		known = slices.Clone(known)
		for _, topic := range a.topics {
			for _, entity := range a.lists[topic] {
				known = append(known, attacks.Pair{Head: topic, Tail: entity})
			}
		}
	}
	breadth, rounds := 64, 64
	if len(known) > 0 { // a fit that has edges to start from needs less search
		breadth, rounds = 32, 36
	}
	w := newWeb(a, e.Plan.QA.Caps(), known, breadth)
	w.fit(ctx, rounds)

	f := attacks.Finding{Attack: "walks", Membership: w.belief, Sampled: a.sampled}
	for x := range int32(e.Entities) {
		for _, out := range w.from(x) {
			if x < out.to || w.find(out.to, x) < 0 {
				f.Pairs = append(f.Pairs, attacks.Pair{Head: x, Tail: out.to})
			}
		}
	}
	f.Pairs = attacks.Ranked(f.Pairs, w.belief)
	for _, p := range f.Pairs {
		if w.weight(p) > certain/8 {
			f.Likely++
		}
	}
	return f
}

// A web is a guess at the graph. It lists an entity with chance 1 − e^−λ, where λ
// adds up the walks to it from the topic, each the product of its arcs' weights.
type web struct {
	*asked
	caps   []int
	starts []int // of each entity's arcs, which are in order
	arcs   []arc
}

// An arc is the belief that walks step from one entity to another. The two arcs
// of an edge differ only at a hub, whose neighbour list is cut short.
type arc struct {
	to     int32
	weight float32
	known  bool
}

// certain is the greatest weight.
const certain = 2.0

// newWeb has the known arcs, and faint ones between each entity and a few times breadth others.
func newWeb(a *asked, caps []int, known []attacks.Pair, breadth int) *web {
	const faint = 0.003
	suspects := a.suspects(breadth, breadth/2)
	suspecting, out := make([][]suspect, len(suspects)), make([][]arc, len(suspects))
	for x, list := range suspects {
		for _, s := range list {
			suspecting[s.entity] = append(suspecting[s.entity], suspect{int32(x), s.score})
		}
	}
	for _, p := range known {
		if p.Head != p.Tail {
			out[p.Head], out[p.Tail] = append(out[p.Head], arc{p.Tail, certain, true}), append(out[p.Tail], arc{p.Head, certain, true})
		}
	}
	parallel.For(len(out), func(x int) {
		possible := slices.DeleteFunc(suspecting[x], func(s suspect) bool { return a.rulesOut(int32(x), s.entity) })
		for _, s := range slices.Concat(suspects[x], best(possible, 2*breadth)) {
			// Siblings are listed about equally often, and the ends of an edge seldom are.
			ratio := a.presence[x] / a.presence[s.entity]
			out[x] = append(out[x], arc{to: s.entity, weight: faint * min(4, max(ratio, 1/ratio))})
		}
	})
	w := &web{asked: a, caps: caps}
	w.lay(out)
	return w
}

// lay sets each entity's arcs. Of two to one place, the known or else the stronger stays.
func (w *web) lay(out [][]arc) {
	parallel.For(len(out), func(x int) {
		slices.SortFunc(out[x], func(a, b arc) int {
			if a.to != b.to {
				return int(a.to - b.to)
			}
			return cmp.Compare(b.standing(), a.standing())
		})
		out[x] = slices.CompactFunc(out[x], func(a, b arc) bool { return a.to == b.to })
	})
	w.starts, w.arcs = []int{0}, slices.Concat(out...)
	for x, arcs := range out {
		w.starts = append(w.starts, w.starts[x]+len(arcs))
	}
}

func (a arc) standing() float32 {
	if a.known {
		return certain + 1
	}
	return a.weight
}

func (w *web) from(x int32) []arc { return w.arcs[w.starts[x]:w.starts[x+1]] }

// find returns the place of an arc, or −1.
func (w *web) find(x, y int32) int {
	if at, found := slices.BinarySearchFunc(w.from(x), y, func(a arc, y int32) int { return int(a.to - y) }); found {
		return w.starts[x] + at
	}
	return -1
}

// weight returns that of a pair's stronger arc.
func (w *web) weight(p attacks.Pair) (weight float32) {
	for _, i := range [...]int{w.find(p.Head, p.Tail), w.find(p.Tail, p.Head)} {
		if i >= 0 {
			weight = max(weight, w.arcs[i].weight)
		}
	}
	return weight
}

// belief lets shared lists order the pairs that have no arc.
func (w *web) belief(p attacks.Pair) float32 { return w.weight(p) + w.together(p.Head, p.Tail)/20 }
