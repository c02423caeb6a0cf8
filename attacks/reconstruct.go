package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
)

func init() { register(Attack{Name: "relations", Knowledge: None, Reconstruct: reconstruct}) }

// reconstruct guesses the near pairs that a recovered relation joins. Its score
// adds up evidence as rough log odds, in round weights that suit graphs of many
// shapes; a fit to any one graph would do a few points better on that graph.
func reconstruct(e *Evidence) []Pair {
	r, neighbours := e.relations(), e.content.neighbours()
	floor := 0.6 * r.typical
	if e.geometry.multiplies {
		floor = 0 // moduli are too rough a guide to rule a neighbour out
	}
	pairs := nearPairs(neighbours, neighbourCount, floor)
	c, mixtures := holdContest(r, pairs), explain(r.content, neighbours)

	// A pair should be alike, of a kind that is a relation, and the best that one of its ends has.
	odds := func(i int) float32 { return log(c.strength[i]) + 3*log(c.credit(i)) + log(c.share(i)) }
	needed := func(i int) float32 { return log(0.01 + mutualWeight(mixtures, pairs[i])) }
	if e.geometry.multiplies {
		return rank(pairs, func(i int) float32 { return odds(i) + needed(i) })
	}

	// A crowd of siblings brings near pairs that are not linked.
	crowd := c.totals(func(i int) float32 { return c.strength[i] * c.chances.Row(i)[0] })
	reach := reaches(r, c)
	// Clarity falls from 1 as noise rises. Mixture weights then follow the noise,
	// and their weight turns negative to take that part out of the likeness.
	clarity := r.typical * r.typical * r.typical * r.typical
	return rank(pairs, func(i int) float32 {
		crowding := (log(crowd[pairs[i].Head]) + log(crowd[pairs[i].Tail])) / 2
		return odds(i) - crowding + 5*(1+clarity)*reach[i] + (2.5*clarity-1)*needed(i)
	})
}

// reaches returns how far each pair's link goes in the directions that the
// winners' links take, where 1 is the length of the longest kind.
func reaches(r *relations, c *contest) []float32 {
	links := r.geometry.links(r.rows, c.pairs)
	winners := links.Clone()
	for i := range c.pairs {
		kernel.Scale(learn.Sqrt(c.share(i))*c.credit(i), winners.Row(i))
	}
	axes, spreads := learn.Principal(winners, links.Cols)
	longest := slices.Max(lengths(r.centres))
	for i, s := range spreads {
		kernel.Scale(s/(spreads[0]*longest+tiny), axes.Row(i))
	}
	return lengths(project(links, axes))
}
