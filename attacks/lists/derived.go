package lists

import (
	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

// weighDerived lowers the scores of the edges that a chain may have derived. A
// chain joins all of an entity's neighbours of one sort to all of another. So
// in a triangle, the derived edge is opposite the entity whose neighbours are
// most often joined.
func (q *inquiry) weighDerived(scores []float32) {
	const mostNeighbours, weight = 12, 20
	closed := make([]float32, q.Entities)
	parallel.Chunks(q.Entities, batch, func(lo, hi int) {
		for entity := lo; entity < hi; entity++ {
			some := learn.Thin(q.web.Of(int32(entity)), mostNeighbours)
			for i, a := range some {
				for _, b := range some[:i] {
					if q.lists(attacks.Pair{Head: a, Tail: b}) {
						closed[entity] += 2 / float32(len(some)*(len(some)-1))
					}
				}
			}
		}
	})
	parallel.Chunks(len(q.pairs), batch, func(lo, hi int) {
		for edge := lo; edge < hi; edge++ {
			p, across := q.pairs[edge], float32(0)
			for _, middle := range q.common(p) {
				across = max(across, closed[middle])
			}
			if across > 0 {
				scores[edge] -= weight * across / (across + max(closed[p.Head], closed[p.Tail]))
			}
		}
	})
}

// common returns the neighbours that a pair shares, or some of them if both are hubs.
func (q *inquiry) common(p attacks.Pair) (shared []int32) {
	const most = 32
	if q.web.Degree(p.Head) > q.web.Degree(p.Tail) {
		p = p.Reversed()
	}
	for _, other := range q.web.First(p.Head, most) {
		if q.lists(attacks.Pair{Head: other, Tail: p.Tail}) {
			shared = append(shared, other)
		}
	}
	return shared
}
