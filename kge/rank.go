package kge

import (
	"math"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// TailMRR returns the filtered mean reciprocal rank of the triples' tails among
// all entities: tails that make a known triple do not count against them, and ties do.
func (e *Embeddings) TailMRR(triples, known []graph.Triple) float64 {
	otherTails := map[[2]int32][]int32{}
	for _, t := range known {
		otherTails[[2]int32{t.Head, t.Relation}] = append(otherTails[[2]int32{t.Head, t.Relation}], t.Tail)
	}
	everyone := make([]int32, e.Entities.Rows)
	for i := range everyone {
		everyone[i] = int32(i)
	}
	ranks := make([]int, len(triples))
	parallel.Chunks(len(triples), 64, func(lo, hi int) {
		query, scores := make([]float32, e.Entities.Cols), make([]float32, len(everyone))
		for i, t := range triples[lo:hi] {
			e.Model.Query(query, e.Entities.Row(int(t.Head)), e.Relations.Row(int(t.Relation)))
			e.Model.Scores(scores, query, e.Entities, everyone)
			own := scores[t.Tail]
			for _, tail := range otherTails[[2]int32{t.Head, t.Relation}] {
				scores[tail] = float32(math.Inf(-1))
			}
			scores[t.Tail] = own
			for _, score := range scores {
				if score >= own {
					ranks[lo+i]++
				}
			}
		}
	})
	var sum float64
	for _, rank := range ranks {
		sum += 1 / float64(rank)
	}
	return sum / float64(len(ranks))
}
