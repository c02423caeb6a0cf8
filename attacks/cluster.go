package attacks

import (
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// kinds is the number of clusters of links. Kind 0 is that of siblings. A
// relation may take up several of the others.
const kinds = 16

// clusters sort links into kinds, whichever way their pairs are read.
type clusters struct {
	geometry geometry
	// centres holds kind k in row 2k, and its reverse in row 2k+1.
	centres matrix.Matrix
	// A link's fit to a centre is their product plus the centre's offset,
	// −‖centre‖²/2, so that the nearest centre fits best.
	offsets  []float32
	all      []int32
	variance float32 // of one coordinate of a link, about its centre
}

// cluster runs k-means with the siblings' centre held fixed. Where relations
// multiply, only a link's direction counts, and centres keep unit length.
func cluster(g geometry, links matrix.Matrix, siblings []float32) *clusters {
	const sweeps = 15
	c := &clusters{geometry: g, centres: matrix.New(2*kinds, links.Cols), offsets: make([]float32, 2*kinds), all: spread(2*kinds, 2*kinds), variance: 1}
	for kind := range kinds {
		c.place(kind, siblings)
	}
	if links.Rows == 0 {
		return c
	}
	nearest, misses := make([]int, links.Rows), make([]float32, links.Rows)
	random := rand.New(rand.NewPCG(1, 1))
	for kind := 1; kind < kinds; kind++ { // k-means++
		c.assign(nearest, misses, links)
		c.place(kind, links.Row(draw(misses, random)))
	}
	for range sweeps {
		c.assign(nearest, misses, links)
		sums, counts := matrix.New(2*kinds, links.Cols), make([]float32, kinds)
		for i, centre := range nearest {
			kernel.Axpy(1, links.Row(i), sums.Row(centre))
			counts[centre/2]++
		}
		for kind := 1; kind < kinds; kind++ {
			if forward, backward := sums.Row(2*kind), sums.Row(2*kind+1); counts[kind] > 0 {
				g.reverse(backward)
				kernel.Combine(forward, 1/counts[kind], forward, 1/counts[kind], backward)
				c.place(kind, forward)
			}
		}
	}
	// Clusters cut one another's tails off, so they are wider than they look.
	c.variance = 1e-6 + 1.5*sum(misses)/float32(len(links.Data))
	return c
}

func (c *clusters) place(kind int, centre []float32) {
	forward, backward := c.centres.Row(2*kind), c.centres.Row(2*kind+1)
	copy(forward, centre)
	if c.geometry.multiplies {
		kernel.Normalize(forward)
	}
	copy(backward, forward)
	c.geometry.reverse(backward)
	offset := -kernel.Dot(forward, forward) / 2
	c.offsets[2*kind], c.offsets[2*kind+1] = offset, offset
}

// assign sets each link's nearest centre, and its squared distance from it.
func (c *clusters) assign(nearest []int, misses []float32, links matrix.Matrix) {
	products := project(links, c.centres)
	for i := range links.Rows {
		fits := products.Row(i)
		kernel.Axpy(1, c.offsets, fits)
		best := slices.Max(fits)
		nearest[i], misses[i] = slices.Index(fits, best), max(0, kernel.Dot(links.Row(i), links.Row(i))-2*best)
	}
}

// classify sets the chance of each kind, and returns the nearest centre and the
// link's squared distance from it.
func (c *clusters) classify(chances, link []float32) (centre int, miss float32) {
	var fits [2 * kinds]float32
	kernel.Dots(fits[:], link, c.centres.Data, c.all)
	for i, offset := range c.offsets {
		if fits[i] += offset; fits[i] > fits[centre] {
			centre = i
		}
	}
	for kind := range chances {
		chances[kind] = max(fits[2*kind], fits[2*kind+1]) / c.variance
	}
	kernel.Softmax(chances)
	return centre, max(0, kernel.Dot(link, link)-2*fits[centre])
}

// draw picks an index in proportion to its weight.
func draw(weights []float32, random *rand.Rand) int {
	left := random.Float32() * sum(weights)
	for i, weight := range weights {
		if left -= weight; left < 0 {
			return i
		}
	}
	return len(weights) - 1
}
