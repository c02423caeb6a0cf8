package qa

import (
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A walkTree holds every walk from one topic, the empty one first and each
// after the walk that it extends.
type walkTree struct {
	ends, parents []int32
	forks         []fork

	scores, mass []float32
	lessons      []lesson
}

// A fork is the walks [lo, hi) that extend one walk by each entry of its end's list.
type fork struct {
	parent, lo, hi int32
	hop            int
	firstStep      int32 // the first entry's place among the batch's steps
}

// A lesson is the gradient of the score of one step of one walk.
type lesson struct {
	step     int32
	hop      int
	gradient float32
}

// A question's want for a hop ends with its weights for these traits of a step.
// Whether an answer may be the topic itself is thus learned, not assumed.
const (
	anyStep = iota
	stepToTopic
	stepBack
	walkTraits
)

func (t *walkTree) grow(neighbours *graph.Neighbours, topic int32, caps []int) {
	t.ends, t.parents, t.forks = append(t.ends[:0], topic), append(t.parents[:0], -1), t.forks[:0]
	var parent int32
	for hop, limit := range caps {
		for frontier := int32(len(t.ends)); parent < frontier; parent++ {
			lo := int32(len(t.ends))
			t.ends = append(t.ends, neighbours.First(t.ends[parent], limit)...)
			for len(t.parents) < len(t.ends) {
				t.parents = append(t.parents, parent)
			}
			t.forks = append(t.forks, fork{parent: parent, lo: lo, hi: int32(len(t.ends)), hop: hop})
		}
	}
}

// trait returns what is special about a walk's last step, or anyStep.
func (t *walkTree) trait(walk int32) int {
	before := t.parents[t.parents[walk]]
	switch {
	case t.ends[walk] == t.ends[0]:
		return stepToTopic
	case before >= 0 && t.ends[walk] == t.ends[before]:
		return stepBack
	}
	return anyStep
}

// score sums the steps of each walk. wants has a row for each hop.
func (t *walkTree) score(wants, steps matrix.Matrix, lists *batchLists) {
	t.scores = slices.Grow(t.scores[:0], len(t.ends))[:len(t.ends)]
	t.scores[0] = 0
	for i := range t.forks {
		f := &t.forks[i]
		f.firstStep = lists.start[t.ends[f.parent]]
		want, traits := wants.Row(f.hop)[:steps.Cols], wants.Row(f.hop)[steps.Cols:]
		kernel.Dots(t.scores[f.lo:f.hi], want, steps.Data, lists.indices[f.firstStep:][:f.hi-f.lo])
		for walk := f.lo; walk < f.hi; walk++ {
			t.scores[walk] += t.scores[f.parent] + traits[t.trait(walk)] + lists.remembered[f.firstStep+walk-f.lo]
		}
	}
}

// candidates returns each end with the log of its walks' summed exponentials.
func (t *walkTree) candidates() Scores {
	byEnd := make([]uint64, len(t.ends))
	for walk, end := range t.ends {
		byEnd[walk] = uint64(end)<<32 | uint64(walk)
	}
	slices.Sort(byEnd)
	var s Scores
	for _, key := range byEnd {
		end, score, last := int32(key>>32), t.scores[uint32(key)], len(s.Values)-1
		if last >= 0 && s.Candidates[last] == end {
			high, low := max(score, s.Values[last]), min(score, s.Values[last])
			s.Values[last] = high + float32(math.Log1p(math.Exp(float64(low-high))))
		} else {
			s.Candidates, s.Values = append(s.Candidates, end), append(s.Values, score)
		}
	}
	return s
}

// backward returns −log of the softmax mass on the walks that end on an answer.
// It adds weight times that loss's gradient to wantsGradient, and leaves the
// steps' part in lessons.
func (t *walkTree) backward(answers []int32, weight float32, wantsGradient, steps matrix.Matrix) (loss float32) {
	// A step with less of the probability than this is not worth a backward pass.
	const negligible = 1e-4

	t.lessons = t.lessons[:0]
	var gold []int
	var goldMass []float32
	for walk, end := range t.ends {
		if among(answers, end) {
			gold, goldMass = append(gold, walk), append(goldMass, t.scores[walk])
		}
	}
	if len(gold) == 0 {
		return 0
	}
	t.mass = append(t.mass[:0], t.scores...)
	loss = kernel.Softmax(t.mass) - kernel.Softmax(goldMass)
	for i, walk := range gold {
		t.mass[walk] -= goldMass[i]
	}
	// A step is part of every walk below it, so mass flows up the tree.
	for _, f := range slices.Backward(t.forks) {
		want, traits := wantsGradient.Row(f.hop)[:steps.Cols], wantsGradient.Row(f.hop)[steps.Cols:]
		for walk := f.lo; walk < f.hi; walk++ {
			mass := t.mass[walk]
			t.mass[f.parent] += mass
			if max(mass, -mass) > negligible {
				l := lesson{f.firstStep + walk - f.lo, f.hop, weight * mass}
				t.lessons = append(t.lessons, l)
				kernel.Axpy(l.gradient, steps.Row(int(l.step)), want)
				traits[t.trait(walk)] += l.gradient
			}
		}
	}
	return loss
}

// A step leads from an entity to the entry of its list at some position.
type step struct{ from, position int32 }

// batchLists lays the distinct steps of a batch's walks end to end, list by
// list. Walks share many, above all those out of hubs.
type batchLists struct {
	entities      []int32
	start, length []int32 // by entity
	steps         []step
	remembered    []float32 // by step: see memory
	indices       []int32   // 0, 1, 2, …
}

func newBatchLists(neighbours *graph.Neighbours) batchLists {
	return batchLists{start: make([]int32, neighbours.Len()), length: make([]int32, neighbours.Len())}
}

func (b *batchLists) collect(trees []walkTree) {
	for _, entity := range b.entities {
		b.start[entity], b.length[entity] = 0, 0
	}
	b.entities, b.steps = b.entities[:0], b.steps[:0]
	for i := range trees {
		for _, f := range trees[i].forks {
			entity := trees[i].ends[f.parent]
			if b.length[entity] == 0 && f.hi > f.lo {
				b.entities = append(b.entities, entity)
			}
			b.length[entity] = max(b.length[entity], f.hi-f.lo)
		}
	}
	for _, entity := range b.entities {
		b.start[entity] = int32(len(b.steps))
		for position := range b.length[entity] {
			b.steps = append(b.steps, step{entity, position})
		}
	}
	for len(b.indices) < len(b.steps) {
		b.indices = append(b.indices, int32(len(b.indices)))
	}
}
