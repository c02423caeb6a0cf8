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

// A vote is a reason to believe in an edge.
type vote struct {
	edge   graph.Edge
	weight float32
}

// Unfold guesses the direct edges, likeliest first, from nothing but candidate
// sets that were made with one cap or two.
//
// A topic's set is the union of its neighbours' lists, so the topic votes for a
// few members whose lists cover the set and stay within it. At first their sets
// stand in for their lists; after that, the lists that the votes so far make.
func (sets Sets) Unfold(ctx context.Context, caps []int) []attacks.Pair {
	const rounds, memory, believed, forgotten = 16, 0.3, 0.9, 0.1
	rarity := make([]float32, len(sets))
	for _, set := range sets {
		for _, member := range set {
			rarity[member]++
		}
	}
	for entity, times := range rarity {
		rarity[entity] = 1 / max(1, times) // a member of many sets says little about any
	}
	if len(caps) == 1 {
		return rankVotes(count(sets.cover(ctx, caps[0], rarity, 0, func(int32) []int32 { return nil })))
	}
	votes := count(sets.cover(ctx, caps[0], rarity, 0, func(entity int32) []int32 { return sets[entity] }))
	even := slices.Repeat([]float32{1}, len(sets))
	for range rounds {
		var edges []graph.Edge
		var kept []vote
		for _, v := range votes {
			if v.weight > believed {
				edges = append(edges, v.edge)
			}
			if memory*v.weight > forgotten {
				kept = append(kept, vote{v.edge, memory * v.weight})
			}
		}
		web := graph.NewNeighbours(len(sets), edges)
		votes = count(append(kept, sets.cover(ctx, caps[0], even, 1, func(entity int32) []int32 { return web.First(entity, caps[1]) })...))
	}
	return rankVotes(votes)
}

// cover lets every topic cover its set greedily, with at most limit members and
// their lists. An entry gains a list its worth if it is in the set, less if it
// is covered already, and loses it cost times its worth if it is outside.
func (sets Sets) cover(ctx context.Context, limit int, worth []float32, cost float32, listOf func(int32) []int32) []vote {
	const again = 0.6
	size := max(batch, len(sets)/64)
	votes := make([][]vote, (len(sets)+size-1)/size)
	parallel.Chunks(len(sets), size, func(lo, hi int) {
		value := make([]float32, len(sets))
		for entity := range value {
			value[entity] = -cost * worth[entity]
		}
		gain := func(member int32) float32 {
			total := value[member]
			for _, entry := range listOf(member) {
				total += value[entry]
			}
			return total
		}
		take := func(entries ...int32) (fresh float32) {
			for _, entry := range entries {
				if value[entry] == worth[entry] {
					fresh, value[entry] = fresh+1, again*worth[entry]
				}
			}
			return fresh
		}
		var gains []float32
		var members []int32
		for topic := int32(lo); topic < int32(hi) && ctx.Err() == nil; topic++ {
			for _, member := range sets[topic] {
				value[member] = worth[member]
			}
			take(topic)
			gains, members = gains[:0], members[:0]
			for _, member := range sets[topic] {
				if g := gain(member); g > 0 && member != topic {
					gains, members = append(gains, g), append(members, member)
				}
			}
			for taken := 0; taken < min(limit, len(members)); {
				// Gains only fall, so the greatest is still the greatest if it has not.
				best := greatest(gains)
				member, before := members[best], gains[best]
				if gains[best] = gain(member); gains[best] < before {
					continue
				}
				fresh := take(member) + take(listOf(member)...)
				if fresh == 0 {
					break
				}
				votes[lo/size] = append(votes[lo/size], vote{graph.NewEdge(topic, member), fresh / (fresh + 1)})
				gains[best], taken = -float32(len(sets)), taken+1
			}
			for _, member := range sets[topic] {
				value[member] = -cost * worth[member]
			}
		}
	})
	return slices.Concat(votes...)
}

// count adds up the votes for each edge.
func count(votes []vote) (totals []vote) {
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Compare(a.edge, b.edge) })
	for _, v := range votes {
		if last := len(totals) - 1; last >= 0 && totals[last].edge == v.edge {
			totals[last].weight += v.weight
		} else {
			totals = append(totals, v)
		}
	}
	return totals
}

func rankVotes(votes []vote) []attacks.Pair {
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Compare(b.weight, a.weight) })
	ranked := make([]attacks.Pair, len(votes))
	for i, v := range votes {
		ranked[i] = attacks.PairOf(v.edge)
	}
	return ranked
}
