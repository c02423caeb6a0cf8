package lists

import (
	"cmp"
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Sets holds each entity's candidates as a topic, in order of id; nil if it was not asked about.
type Sets [][]int32

// A choice is a topic's guess at one of its neighbours.
type choice struct {
	attacks.Pair
	score float32
}

// Unfold guesses the direct edges, likeliest first, from nothing but candidate
// sets that were made with one cap or two.
//
// A topic's set is the union of its neighbours' lists, so the topic picks a few
// members whose lists cover the set and stay within it. At first their sets
// stand in for their lists; after that, the lists that the last round's picks make.
func (sets Sets) Unfold(ctx context.Context, caps []int) []attacks.Pair {
	const rounds = 4
	var choices []choice
	if len(caps) == 1 {
		for topic, set := range sets {
			for _, member := range set {
				choices = append(choices, choice{attacks.Pair{Head: int32(topic), Tail: member}, 1})
			}
		}
		return rankChoices(choices)
	}
	choices = sets.pick(ctx, caps[0], 0, func(entity int32) []int32 { return sets[entity] })
	for range rounds {
		edges := make([]graph.Edge, len(choices))
		for i, c := range choices {
			edges[i] = graph.NewEdge(c.Head, c.Tail)
		}
		web := graph.NewNeighbours(len(sets), graph.Union(edges))
		choices = sets.pick(ctx, caps[0], 1, func(entity int32) []int32 { return web.First(entity, caps[1]) })
	}
	return rankChoices(choices)
}

// pick lets every topic cover its set greedily, with at most limit lists. An
// entry that falls outside the set costs a list so much.
func (sets Sets) pick(ctx context.Context, limit int, cost float32, listOf func(int32) []int32) []choice {
	const outside, open, covered = 0, 1, 2
	size := max(batch, len(sets)/64)
	picked := make([][]choice, (len(sets)+size-1)/size)
	parallel.Chunks(len(sets), size, func(lo, hi int) {
		state := make([]uint8, len(sets))
		gain := func(member int32) (gain, inside float32) {
			var counts [3]float32
			for _, entry := range listOf(member) {
				counts[state[entry]]++
			}
			inside = counts[open] + counts[covered]
			gain = counts[open] - cost*counts[outside] + inside/float32(4*len(state))
			if state[member] == open {
				gain++
			}
			return gain, (inside + 1) / (inside + counts[outside] + 2)
		}
		var queue []choice
		for topic := int32(lo); topic < int32(hi) && ctx.Err() == nil; topic++ {
			for _, member := range sets[topic] {
				state[member] = open
			}
			state[topic], queue = covered, queue[:0]
			for _, member := range sets[topic] {
				if g, _ := gain(member); member != topic && g > 0 {
					queue = append(queue, choice{attacks.Pair{Head: topic, Tail: member}, g})
				}
			}
			// Gains only fall, so the last of the queue is the best if it stays last when weighed again.
			slices.SortFunc(queue, byScore)
			for taken := 0; len(queue) > 0 && taken < limit; {
				c := queue[len(queue)-1]
				queue = queue[:len(queue)-1]
				var inside float32
				if c.score, inside = gain(c.Tail); c.score < 1 {
					continue
				}
				if at, _ := slices.BinarySearchFunc(queue, c, byScore); at < len(queue) {
					queue = slices.Insert(queue, at, c)
					continue
				}
				state[c.Tail] = covered
				for _, entry := range listOf(c.Tail) {
					state[entry] = min(covered, 2*state[entry])
				}
				picked[lo/size] = append(picked[lo/size], choice{c.Pair, inside * c.score / (c.score + 1)})
				taken++
			}
			for _, member := range sets[topic] {
				state[member] = outside
			}
			state[topic] = outside
		}
	})
	return slices.Concat(picked...)
}

func byScore(a, b choice) int { return cmp.Or(cmp.Compare(a.score, b.score), a.Compare(b.Pair)) }

// rankChoices orders the chosen pairs by the sum of their two ends' scores.
func rankChoices(choices []choice) []attacks.Pair {
	for i, c := range choices {
		choices[i].Pair = c.Unordered()
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return a.Compare(b.Pair) })
	var summed []choice
	for _, c := range choices {
		if last := len(summed) - 1; last >= 0 && summed[last].Pair == c.Pair {
			summed[last].score += c.score
		} else if c.Head != c.Tail {
			summed = append(summed, c)
		}
	}
	slices.SortFunc(summed, byScore)
	ranked := make([]attacks.Pair, len(summed))
	for i, c := range summed {
		ranked[len(ranked)-1-i] = c.Pair
	}
	return ranked
}
