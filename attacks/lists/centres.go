package lists

import (
	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// mostClusters is more than most silos have relations: clusters are merged afterwards.
const mostClusters = 32

// centres sort links into kinds. Centre 2k is kind k, and 2k+1 its reverse.
type centres struct {
	space   space
	packed  *kernel.Packed
	offsets []float32 // −‖centre‖²/2, so that the nearest centre fits best
}

func (s space) newCentres(means [][]float32) *centres {
	both, offsets := matrix.New(2*len(means), s.Rows.Cols), make([]float32, 2*len(means))
	for i := range both.Rows {
		centre := both.Row(i)
		if copy(centre, means[i/2]); i%2 == 1 {
			s.Reverse(centre)
		}
		if s.Multiplies() {
			kernel.Normalize(centre)
		} else {
			offsets[i] = -kernel.Dot(centre, centre) / 2
		}
	}
	return &centres{s, kernel.Pack(both, kernel.Float32), offsets}
}

func (s space) centresOf(groups []group) *centres {
	means := make([][]float32, len(groups))
	for i, g := range groups {
		means[i] = g.mean
	}
	return s.newCentres(means)
}

func (c *centres) kinds() int { return len(c.offsets) / 2 }

// fit returns each link's fit to each centre.
func (c *centres) fit(links matrix.Matrix) matrix.Matrix {
	fits := matrix.New(links.Rows, len(c.offsets))
	c.packed.Apply(fits, links, c.offsets)
	return fits
}

// each calls visit, concurrently, with every pair's fits.
func (c *centres) each(pairs []attacks.Pair, visit func(i int, fits []float32)) {
	parallel.Chunks(len(pairs), batch, func(lo, hi int) {
		fits := c.fit(c.space.links(pairs[lo:hi]))
		for i := lo; i < hi; i++ {
			visit(i, fits.Row(i-lo))
		}
	})
}

// label gives each guess the kind and the direction of its nearest centre.
func (c *centres) label(guesses []attacks.Guess) {
	c.each(pairsOf(guesses), func(i int, fits []float32) {
		nearest := greatest(fits)
		if guesses[i].Kind = int32(nearest / 2); nearest%2 == 1 {
			guesses[i].Pair = guesses[i].Reversed()
		}
	})
}

// cluster finds relations among some pairs. It returns the centres of its many
// first clusters, and those of the few that are left after merging.
func (s space) cluster(pairs []attacks.Pair) (fine, merged *centres) {
	const leastSize, firstRounds, laterRounds, merges = 20, 10, 3, 3
	pairs = s.sample(pairs)
	links := s.links(pairs)
	var means [][]float32
	for _, i := range newRandom().Perm(len(pairs))[:min(mostClusters, 1+len(pairs)/leastSize)] {
		means = append(means, links.Row(i))
	}
	groups := s.newCentres(means).settle(pairs, links, firstRounds)
	fine = s.centresOf(groups)
	for range merges - 1 {
		groups = s.centresOf(s.merge(groups)).settle(pairs, links, laterRounds)
	}
	return fine, s.centresOf(s.merge(groups))
}

// settle runs k-means from these centres, whichever way each pair is read.
func (c *centres) settle(pairs []attacks.Pair, links matrix.Matrix, rounds int) (groups []group) {
	for range rounds {
		fits, sums := c.fit(links), matrix.New(len(c.offsets), links.Cols)
		members := make([][]attacks.Pair, c.kinds())
		for i, p := range pairs {
			nearest := greatest(fits.Row(i))
			if nearest%2 == 1 {
				p = p.Reversed()
			}
			members[nearest/2] = append(members[nearest/2], p)
			kernel.Axpy(1, links.Row(i), sums.Row(nearest))
		}
		groups = nil
		for kind, own := range members {
			if forward, backward := sums.Row(2*kind), sums.Row(2*kind+1); own != nil {
				c.space.Reverse(backward)
				kernel.Combine(forward, 1/float32(len(own)), forward, 1/float32(len(own)), backward)
				groups = append(groups, group{own, forward})
			}
		}
		c = c.space.centresOf(groups)
	}
	return groups
}
