package attacks

import (
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

const (
	neighbourCount = 20
	// A sample's fringe is so many neighbours of each of its entities. They are
	// searched around too, since a pair is judged by the rivals at both its ends.
	fringeDepth = 6
)

// A neighbourhood says who is near whom in content.
type neighbourhood struct {
	content  matrix.Matrix
	searched []int32 // the entities whose matches are complete, in order

	matches, mixtures [][]match // by entity; see explain

	// byChance is how near the nearest of so many random rows would be, and
	// typical how near the nearest is to an entity that the silo knows.
	byChance, typical float32
	// standingOut is the share of entities that have a match beyond chance.
	standingOut float32
}

func (e *Evidence) findNeighbours() *neighbourhood {
	content := e.content()
	sample := e.Sample()
	n := &neighbourhood{content: content, searched: sample}
	if e.Sampled() {
		n.searched = slices.Clone(sample)
		first := search(e.ctx, content.Rows, sample, fringeDepth, cosineOf(content))
		for _, entity := range sample {
			n.searched = append(n.searched, rowsOf(first[entity])...)
		}
		slices.Sort(n.searched)
		n.searched = slices.Compact(n.searched)
	}
	n.matches = search(e.ctx, content.Rows, n.searched, neighbourCount, cosineOf(content))
	n.mixtures = explain(content, n.searched, n.matches)

	nearest := make([]float32, len(sample))
	n.byChance = float32(math.Sqrt(2 * math.Log(float64(content.Rows+1)) / float64(content.Cols)))
	for i, entity := range sample {
		nearest[i] = scoreAt(n.matches[entity], 0)
		n.standingOut += bit(nearest[i] > 1.15*n.byChance) / float32(len(sample))
	}
	bar := min(1.15*n.byChance, quantile(nearest, 0.8))
	n.typical = max(leastCosine, quantile(slices.DeleteFunc(nearest, func(score float32) bool { return score < bar }), 0.5))
	return n
}

// conditions appends what tells a judge how far likeness can be trusted in this upload.
func (n *neighbourhood) conditions(features []float32) []float32 {
	return append(features, n.typical, n.byChance/n.typical, n.surprise(n.typical), n.standingOut)
}

// surprise returns by how many standard deviations a likeness beats chance.
func (n *neighbourhood) surprise(likeness float32) float32 {
	return damp((likeness - n.byChance) * learn.Sqrt(float32(n.content.Cols)))
}

// surroundings appends how near an entity's neighbours are, and how crowded.
func (n *neighbourhood) surroundings(features []float32, entity int32) []float32 {
	for _, place := range [...]int{0, 1, 4, neighbourCount - 1} {
		features = append(features, scoreAt(n.matches[entity], place)/n.typical)
	}
	return features
}

// regard appends what a pair's tail is to its head.
func (n *neighbourhood) regard(features []float32, p Pair) []float32 {
	place, score := find(n.matches[p.Head], p.Tail)
	if score == 0 {
		place = neighbourCount
	}
	_, weight := find(n.mixtures[p.Head], p.Tail)
	return append(n.surroundings(features, p.Head), 1/float32(1+place), damp(10*weight/n.typical))
}
