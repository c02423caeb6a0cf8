package attacks

import (
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// relations are what can be told of a silo's secret relation vectors, from the
// links of rows that are near in content. Not every cluster of links is a
// relation: siblings make one, and so do the two ends of a two-step path.
type relations struct {
	*clusters
	rows    matrix.Matrix // what links are taken between
	content matrix.Matrix
	// typical is how near in content an entity that the silo knows is to its nearest.
	typical float32
}

func (e *Evidence) recoverRelations() *relations {
	const depth, enough = 4, 8000
	neighbours := e.content.neighbours()
	r := &relations{rows: e.Rows, content: e.content.rows()}
	r.typical = typicalNearest(neighbours, r.content)

	near := nearPairs(neighbours, depth, 0.8*r.typical)
	sample := make([]Pair, 0, enough)
	for _, i := range spread(len(near), enough) {
		sample = append(sample, near[i])
	}
	links := e.geometry.links(e.Rows, sample)

	// Siblings agree, so their link is a row's link with itself.
	for i := range sample {
		sample[i].Tail = sample[i].Head
	}
	siblings := mean(e.geometry.links(e.Rows, sample))
	if e.geometry.multiplies {
		normalize(links)
		kernel.Normalize(siblings)
	} else {
		axes := translationAxes(links)
		r.rows, links, siblings = project(e.Rows, axes), project(links, axes), siblings[:axes.Rows]
	}
	r.clusters = cluster(e.geometry, links, siblings)
	return r
}

// typicalNearest returns the median score of a nearest neighbour, among the
// entities that the silo knows. The others' rows are all but random, so their
// nearest is no nearer than the best of that many random directions.
func typicalNearest(neighbours [][]match, content matrix.Matrix) float32 {
	var nearest []float32
	for _, list := range neighbours {
		if len(list) > 0 {
			nearest = append(nearest, list[0].score)
		}
	}
	byChance := 1.15 * float32(math.Sqrt(2*math.Log(float64(content.Rows+1))/float64(content.Cols)))
	bar := min(byChance, quantile(nearest, 0.8))
	return quantile(slices.DeleteFunc(nearest, func(score float32) bool { return score < bar }), 0.5)
}

// translationAxes returns the few directions that stand out among links. They
// span the relation vectors; along the rest, links differ by noise.
func translationAxes(links matrix.Matrix) matrix.Matrix {
	const most = 8
	axes, spreads := learn.Principal(links, links.Cols)
	bar := max(spreads[0]/3, 1.35*spreads[len(spreads)/2])
	count := 1
	for count < min(most, len(spreads)) && spreads[count] > bar {
		count++
	}
	return axes.Slice(0, count)
}

// A reader reads pairs against the relations, one at a time.
type reader struct {
	*relations
	link, fits []float32
}

func (r *relations) newReader() reader {
	return reader{r, make([]float32, r.rows.Cols), make([]float32, r.centres.Rows)}
}

// read sets how likely the pair is to be of each kind, and returns how alike
// its rows are once the relation is taken out.
func (r reader) read(p Pair, chances []float32) (likeness float32) {
	r.geometry.link(r.link, r.rows, p)
	if !r.geometry.multiplies {
		r.classify(chances, r.fits, r.link)
		return dot(r.content, p)
	}
	length := learn.Sqrt(kernel.Dot(r.link, r.link))
	kernel.Normalize(r.link)
	cosine := r.classify(chances, r.fits, r.link) + 0.5 // a unit centre's offset is −0.5
	return cosine * length                              // the model's own score, up to a constant factor
}
