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
			guesses[i].Pair = reversed(guesses[i].Pair)
		}
	})
}

// cluster runs k-means on the links of some pairs, whichever way each is read.
func (s space) cluster(pairs []attacks.Pair) (*centres, []group) {
	const rounds, leastSize = 12, 20
	links := s.links(pairs)
	var means [][]float32
	for _, i := range newRandom().Perm(len(pairs))[:min(mostClusters, 1+len(pairs)/leastSize)] {
		means = append(means, links.Row(i))
	}
	c, groups := s.newCentres(means), []group(nil)
	for range rounds {
		fits, members := c.fit(links), make([][]attacks.Pair, len(c.offsets)/2)
		for i, p := range pairs {
			nearest := greatest(fits.Row(i))
			if nearest%2 == 1 {
				p = reversed(p)
			}
			members[nearest/2] = append(members[nearest/2], p)
		}
		groups = nil
		for _, pairs := range members {
			if pairs != nil {
				groups = append(groups, s.newGroup(pairs))
			}
		}
		c = s.centresOf(groups)
	}
	return c, groups
}
