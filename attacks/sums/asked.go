package sums

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

// asked holds the candidate lists that the rounds show, one for each topic.
type asked struct {
	topics []int32   // shortest list first
	lists  [][]int32 // by entity, in order; nil unless it is a topic
	within [][]int32 // by entity: the places in topics of the lists that hold it
	// presence adds up an entity's shares of lists, a share being one over the length.
	presence []float32
	sampled  bool
}

// listBudget bounds the sum of the lists' squared lengths. The longest say least, and are left out.
const listBudget = 3_000_000_000

func newAsked(e Evidence) *asked {
	a := &asked{lists: make([][]int32, e.Entities), within: make([][]int32, e.Entities), presence: make([]float32, e.Entities)}
	for _, round := range e.Rounds {
		for i, list := range round.Candidates {
			if topic := round.Topics[i]; a.lists[topic] == nil {
				a.topics, a.lists[topic] = append(a.topics, topic), slices.Compact(slices.Sorted(slices.Values(append([]int32{topic}, list...))))
			}
		}
	}
	slices.SortFunc(a.topics, func(s, t int32) int { return cmp.Or(len(a.lists[s])-len(a.lists[t]), int(s-t)) })
	var work int64
	for place, topic := range a.topics {
		list := a.lists[topic]
		if work += int64(len(list)) * int64(len(list)); work > listBudget {
			a.topics, a.sampled = a.topics[:place], true
			break
		}
		for _, entity := range list {
			a.within[entity] = append(a.within[entity], int32(place))
			a.presence[entity] += 1 / float32(len(list))
		}
	}
	return a
}

// together returns the cosine of two entities' appearances, in which short lists count most.
func (a *asked) together(x, y int32) (shared float32) {
	few, many := a.within[x], a.within[y]
	if len(few) > len(many) {
		few, many = many, few
	}
	for _, place := range few {
		at, found := slices.BinarySearch(many, place)
		if many = many[at:]; found {
			shared += 1 / float32(len(a.lists[a.topics[place]]))
		}
	}
	return shared / learn.Sqrt(a.presence[x]*a.presence[y]+tiny)
}

// rulesOut reports whether x has a list, and y is not on it.
func (a *asked) rulesOut(x, y int32) bool {
	_, listed := slices.BinarySearch(a.lists[x], y)
	return a.lists[x] != nil && !listed
}

// A suspect is an entity that may be another's neighbour.
type suspect struct {
	entity int32
	score  float32
}

// best reorders the suspects, and returns the limit of highest score, in no order.
func best(suspects []suspect, limit int) []suspect {
	for lo, hi := 0, len(suspects); lo < limit && limit < hi; { // quickselect
		middle := (lo + hi) / 2
		pivot, ahead := suspects[middle], lo
		suspects[middle] = suspects[hi-1]
		for i, s := range suspects[lo : hi-1] {
			if s.score > pivot.score || s.score == pivot.score && s.entity < pivot.entity {
				suspects[lo+i], suspects[ahead] = suspects[ahead], s
				ahead++
			}
		}
		suspects[hi-1], suspects[ahead] = suspects[ahead], pivot
		if ahead < limit {
			lo = ahead + 1
		} else {
			hi = ahead
		}
	}
	return suspects[:min(limit, len(suspects))]
}

// suspects returns, for each entity, those that are listed with it most
// faithfully, and the hubs that are listed with it most often. The score is [asked.together].
func (a *asked) suspects(faithful, frequent int) [][]suspect {
	all, roots := make([][]suspect, len(a.lists)), make([]float32, len(a.lists))
	for x, presence := range a.presence {
		roots[x] = learn.Sqrt(presence)
	}
	parallel.Chunks(len(all), 1024, func(lo, hi int) {
		shared := make([]float32, len(all))
		var met []int32
		var near, famous []suspect
		for x := lo; x < hi; x++ {
			met, near, famous = met[:0], near[:0], famous[:0]
			for _, place := range a.within[x] {
				list := a.lists[a.topics[place]]
				share := 1 / float32(len(list))
				for _, y := range list {
					if shared[y] == 0 {
						met = append(met, y)
					}
					shared[y] += share
				}
			}
			possible := met
			if a.lists[x] != nil {
				possible = a.lists[x]
			}
			cosine := func(y int32) float32 { return shared[y] / (roots[x] * roots[y]) }
			for _, y := range possible {
				if int(y) != x && shared[y] > 0 {
					near, famous = append(near, suspect{y, cosine(y)}), append(famous, suspect{y, shared[y] * learn.Sqrt(roots[y])})
				}
			}
			all[x] = slices.Clone(best(near, faithful))
			for _, hub := range best(famous, frequent) {
				if s := (suspect{hub.entity, cosine(hub.entity)}); !slices.Contains(all[x], s) {
					all[x] = append(all[x], s)
				}
			}
			for _, y := range met {
				shared[y] = 0
			}
		}
	})
	return all
}
