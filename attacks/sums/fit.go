package sums

import (
	"context"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

// This file is how a web is fitted to the lists.

// fit raises the lists' likelihood, under a prior that favours few arcs.
//
// At first a walk that stops short counts for little, and one that strays from
// the list costs little. Otherwise every topic would settle for an arc to each
// of its candidates, before paths of faint arcs could grow.
func (w *web) fit(ctx context.Context, rounds int) {
	const firstRegrowth, regrowEvery, settling = 14, 7, 7
	short, penalty := float32(0.03), float32(0.001)
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		if round >= firstRegrowth && round%regrowEvery == 0 && round+settling <= rounds {
			w.regrow()
		}
		w.update(short, penalty)
		w.prune()
		short, penalty = min(1, 1.25*short), min(3, 1.45*penalty)
	}
}

// update multiplies each weight by the root of what speaks for it over what speaks against.
func (w *web) update(short, penalty float32) {
	const oneWay = 2 // the cost of an arc whose reverse is missing
	credits, exposures, isHub, twins := w.credits(short), w.exposures(), w.hubs(), w.twins()
	strays := func(i int) float32 { return max(0, exposures[i]-credits[i].landed) }
	weights := make([]float32, len(w.arcs))
	parallel.Chunks(len(w.lists), 1024, func(lo, hi int) {
		for x := int32(lo); x < int32(hi); x++ {
			for i := w.starts[x]; i < w.starts[x+1]; i++ {
				a, gain, cost := w.arcs[i], credits[i].gain, strays(i)
				if !isHub[x] && !isHub[a.to] {
					if twin := int(twins[i]); twin >= 0 {
						a.weight, gain, cost = (a.weight+w.arcs[twin].weight)/2, gain+credits[twin].gain, cost+strays(twin)
					} else {
						cost += oneWay
					}
				}
				prior := 0.5 + 1/(0.5+a.weight)
				weights[i] = min(certain, a.weight*learn.Sqrt(min(25, max(0.1, gain/(penalty*cost+prior)))))
				if a.known && !isHub[x] {
					weights[i] = certain
				}
			}
		}
	})
	for i, weight := range weights {
		w.arcs[i].weight = weight
	}
}

// twins returns the place of each arc's reverse, or −1.
func (w *web) twins() []int32 {
	twins, next := slices.Repeat([]int32{-1}, len(w.arcs)), slices.Clone(w.starts)
	for x := range int32(len(w.lists)) {
		for k, a := range w.from(x) {
			if a.to < x {
				continue
			}
			at, end := next[a.to], w.starts[a.to+1]
			for at < end && w.arcs[at].to < x {
				at++
			}
			if next[a.to] = at; at < end && w.arcs[at].to == x {
				twins[w.starts[x]+k], twins[at] = int32(at), int32(w.starts[x]+k)
			}
		}
	}
	return twins
}

// hubs marks the entities that seem to have more neighbours than a walk may follow.
func (w *web) hubs() []bool {
	degrees, isHub, least := make([]float32, len(w.lists)), make([]bool, len(w.lists)), float32(slices.Min(w.caps))
	for _, a := range w.arcs {
		degrees[a.to] += min(1, a.weight)
		isHub[a.to] = degrees[a.to] > least
	}
	return isHub
}

// prune drops the arcs that have faded.
func (w *web) prune() {
	const faded = 1e-3
	kept, start := 0, 0
	for x := range w.lists {
		for _, a := range w.arcs[start:w.starts[x+1]] {
			if a.known || a.weight > faded {
				w.arcs[kept] = a
				kept++
			}
		}
		start, w.starts[x+1] = w.starts[x+1], kept
	}
	w.arcs = w.arcs[:kept]
}

// exposures returns all the walks from topics through each arc, for each unit of its weight.
func (w *web) exposures() []float32 {
	hops, entities := len(w.caps), len(w.lists)
	reach := [][]float32{make([]float32, entities)}
	for _, topic := range w.topics {
		reach[0][topic] = 1
	}
	for hop := range hops - 1 {
		reach = append(reach, make([]float32, entities))
		for x, mass := range reach[hop] {
			for _, a := range w.from(int32(x)) {
				reach[hop+1][a.to] += mass * a.weight
			}
		}
	}
	exposures, onward := make([]float32, len(w.arcs)), slices.Repeat([]float32{1}, entities)
	for hop := hops - 1; hop >= 0; hop-- {
		earlier := slices.Repeat([]float32{1}, entities)
		for x, mass := range reach[hop] {
			for k, a := range w.from(int32(x)) {
				exposures[w.starts[x]+k] += mass * onward[a.to]
				earlier[x] += a.weight * onward[a.to]
			}
		}
		onward = earlier
	}
	return exposures
}

// A credit is what the walks through an arc achieve, for each unit of its weight.
type credit struct {
	landed float32 // those that keep within their topic's list
	gain   float32 // the slope of the log chance that their ends are listed
}

func (c *credit) add(weight float32, d credit) {
	c.landed += weight * d.landed
	c.gain += weight * d.gain
}

// credits returns each arc's credit. A walk that stops before the last hop counts for short.
func (w *web) credits(short float32) []credit {
	const parts = 2 // fixed, so that sums do not depend on the number of threads
	var walkers [parts]*walker
	parallel.For(parts, func(part int) {
		walker := w.newWalker(short)
		for i := part; i < len(w.topics); i += parts {
			walker.forward(w.topics[i])
			walker.backward()
		}
		walkers[part] = walker
	})
	for _, other := range walkers[1:] {
		for i, c := range other.earned {
			walkers[0].earned[i].add(1, c)
		}
	}
	return walkers[0].earned
}

// A walker follows the walks within one list at a time. It numbers entities by their place in it.
type walker struct {
	*web
	worth  []float32 // of a walk, by its length
	earned []credit  // by arc, over the lists so far

	place                 []int32     // by entity: one more than its place, or 0
	reach                 [][]float32 // by a walk's length and its end
	steps                 [][]step    // by hop
	ends, onward, earlier []credit
}

type step struct{ arc, from, to int32 }

func (w *web) newWalker(short float32) *walker {
	hops := len(w.caps)
	return &walker{
		web: w, worth: append(slices.Repeat([]float32{short}, hops), 1), earned: make([]credit, len(w.arcs)),
		place: make([]int32, len(w.lists)), reach: make([][]float32, hops+1), steps: make([][]step, hops),
	}
}

func (w *walker) forward(topic int32) {
	const unexplained = 0.02 // the rate at which an entity is listed for no reason that the web has
	list := w.lists[topic]
	for i, entity := range list {
		w.place[entity] = int32(i) + 1
	}
	for length := range w.reach {
		w.reach[length] = append(w.reach[length][:0], make([]float32, len(list))...)
	}
	w.reach[0][w.place[topic]-1] = 1
	for hop := range w.steps {
		steps, next := w.steps[hop][:0], w.reach[hop+1]
		for from, mass := range w.reach[hop] {
			if mass == 0 {
				continue
			}
			first := w.starts[list[from]]
			for k, a := range w.from(list[from]) {
				if to := w.place[a.to] - 1; to >= 0 {
					next[to] += mass * a.weight
					steps = append(steps, step{int32(first + k), int32(from), to})
				}
			}
		}
		w.steps[hop] = steps
	}
	w.ends = w.ends[:0]
	for i, entity := range list {
		rate, end := float32(unexplained), credit{landed: 1}
		for length, reach := range w.reach {
			rate += w.worth[length] * reach[i]
		}
		if entity != topic { // which is listed whatever the graph
			end.gain = float32(1 / math.Expm1(float64(rate)))
		}
		w.ends, w.place[entity] = append(w.ends, end), 0
	}
}

func (w *walker) backward() {
	w.onward = append(w.onward[:0], w.ends...)
	for hop, steps := range slices.Backward(w.steps) {
		earlier, onward, reach := w.earlier[:0], w.onward, w.reach[hop]
		for _, end := range w.ends {
			earlier = append(earlier, credit{end.landed, w.worth[hop] * end.gain})
		}
		for _, s := range steps {
			w.earned[s.arc].add(reach[s.from], onward[s.to])
			earlier[s.from].add(w.arcs[s.arc].weight, onward[s.to])
		}
		w.onward, w.earlier = earlier, onward
	}
}
