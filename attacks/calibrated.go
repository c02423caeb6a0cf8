package attacks

import (
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func init() { register(Attack{Name: "calibrated", Knowledge: None, Membership: calibrated}) }

// calibrated compares a pair with the relation taken out, in standard deviations
// of chance, and adds how the pair fared against its ends' other partners.
func calibrated(e *Evidence, _ []graph.Triple) func(Pair) float32 {
	q, root := e.inquiry(), learn.Sqrt(float32(e.Rows.Cols))
	if !e.geometry.multiplies {
		return func(p Pair) float32 { return root*q.leads.likeness(p) + q.verdict(p) }
	}
	// The judged pairs give a second estimate of the relations, and moduli add a little that needs none.
	means, forward := q.standing.sorting.means()
	judged := newFactors(e, means.Gather(forward))
	return func(p Pair) float32 {
		return root*(max(q.leads.likeness(p), judged.likeness(p))+dot(q.near.content, p)/4) + q.verdict(p)
	}
}
