package lists

import (
	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A space is the rows in which the server sees one silo's edges.
type space struct {
	*attacks.Evidence
	noise float32 // the share of a row's squared length that is σ's, or other silos' in a sum
}

func (q *inquiry) examine(silo int) (space, error) {
	upload, terms := q.Uploads[0], len(q.Plan.Silos)
	if len(q.Uploads) > 1 {
		upload, terms = q.Uploads[silo], 1
	}
	e, err := attacks.Examine(q.ctx, upload)
	sigma := q.Plan.UploadSigma(q.Plan.Silos[silo])
	return space{e, float32(1 - 1/(1+sigma*sigma*float64(upload.Rows.Cols))/float64(terms))}, err
}

// links returns each pair's link. Of a product only the direction counts.
func (s space) links(pairs []attacks.Pair) matrix.Matrix {
	links := s.Links(pairs)
	for i := 0; i < links.Rows && s.Multiplies(); i++ {
		kernel.Normalize(links.Row(i))
	}
	return links
}

// linkedness scores pairs by how linked they look. Products show that best
// against the relations, which are sought among the likely pairs.
func (s space) linkedness(pairs, likely []attacks.Pair) []float32 {
	scores := make([]float32, len(pairs))
	parallel.Chunks(len(pairs), batch, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			scores[i] = s.Likeness(pairs[i])
		}
	})
	if s.Multiplies() && len(likely) > 0 {
		_, merged := s.cluster(likely)
		merged.each(pairs, func(i int, fits []float32) { scores[i] += fits[greatest(fits)] })
	}
	return scores
}

// sample draws pairs to learn from. A hub counts for the root of its degree: in
// full it would get a cluster to itself, and as one entity a relation with two
// tails would get none.
func (s space) sample(pairs []attacks.Pair) (sample []attacks.Pair) {
	const size = 6000
	degrees := make([]float32, s.Rows.Rows)
	for _, p := range pairs {
		degrees[p.Head]++
		degrees[p.Tail]++
	}
	weight := func(p attacks.Pair) float64 { return float64(1 / learn.Sqrt(max(degrees[p.Head], degrees[p.Tail]))) }
	total, random := 0.0, newRandom()
	for _, p := range pairs {
		total += weight(p)
	}
	for _, p := range pairs {
		if random.Float64()*total < size*weight(p) {
			sample = append(sample, p)
		}
	}
	return sample
}
