package attacks

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// factors are the leads where relations multiply. Neighbours in moduli give a
// first idea of the relations. Following those from a few entities corrects
// them, and following them from all finds the links that the moduli hid.
type factors struct {
	geometry geometry
	rows     matrix.Matrix
	// relations holds each of them both ways, at unit length.
	relations, squares matrix.Matrix
	all                []int32
}

func (e *Evidence) factorLeads() ([]Pair, leads) {
	const depth, perEntity, mostFollowed = 8, 10, 6
	near := e.neighbourhood()
	sample := e.Sample()
	scouts := learn.Thin(sample, 384)
	seeds := distinct(learn.Thin(pairsAmong(near.searched, near.matches, 3, 0.8*near.typical), 4000), e.strangers(learn.Thin(sample, 1024)))
	means, forward := e.sortLinks(seeds).means()
	relations := means.Gather(forward)

	var gains []match
	for i := range relations.Rows {
		if gain := e.scout(scouts, relations.Row(i)); gain > 0 {
			gains = offer(gains, match{int32(i), gain}, relations.Rows)
		}
	}
	var followed [][]float32
	var comparisons []comparison
	for _, m := range gains {
		relation := relations.Row(int(m.row))
		if len(followed) < mostFollowed && !slices.ContainsFunc(followed, func(other []float32) bool { return e.geometry.alike(relation, other) }) {
			followed, comparisons = append(followed, relation), append(comparisons, e.along(relation)...)
		}
	}
	found := search(e.ctx, e.Rows.Rows, near.searched, perEntity, comparisons...)
	pairs := distinct(seeds, pairsAmong(near.searched, near.matches, depth, 0), pairsAmong(near.searched, found, perEntity, 0))
	return pairs, newFactors(e, relations)
}

// strangers returns pairs that are near in moduli and yet unlike, which a hub and
// its members are, and the siblings that crowd it out of their neighbours are not.
func (e *Evidence) strangers(around []int32) []Pair {
	const depth = 2
	content := e.content()
	joined := func(sign float32) func([]int32) matrix.Matrix {
		return func(entities []int32) matrix.Matrix {
			out := matrix.New(len(entities), content.Cols+e.Rows.Cols)
			for i, entity := range entities {
				copy(out.Row(i), content.Row(int(entity)))
				kernel.Axpy(sign, e.Rows.Row(int(entity)), out.Row(i)[content.Cols:])
			}
			return out
		}
	}
	return pairsAmong(around, search(e.ctx, e.Rows.Rows, around, depth, comparison{joined(-1), joined(1)}), depth, 0)
}

// along returns the comparisons that find the pairs which a relation joins, either way.
func (e *Evidence) along(relation []float32) []comparison {
	var comparisons []comparison
	for _, way := range e.geometry.ways(relation) {
		comparisons = append(comparisons, comparison{func(entities []int32) matrix.Matrix {
			queries := e.Rows.Gather(entities)
			for i := range queries.Rows {
				e.geometry.carry(queries.Row(i), queries.Row(i), way)
			}
			normalize(queries)
			return queries
		}, e.Rows.Gather})
	}
	return comparisons
}

// scout follows a relation from a few entities, and corrects it in place by the
// links that this finds. It returns the share of them that gain a partner by it
// who is not among their neighbours, less what chance would give.
func (e *Evidence) scout(scouts []int32, relation []float32) (gain float32) {
	const tries, luck, depth = 3, 0.02, 2
	decoy, random := slices.Clone(relation), rand.New(rand.NewPCG(3, 1))
	for i := range decoy {
		decoy[i] *= float32(2*random.IntN(2) - 1)
	}
	byChance, scores := search(e.ctx, e.Rows.Rows, scouts, 1, e.along(decoy)...), make([]float32, len(scouts))
	for i, entity := range scouts {
		scores[i] = scoreAt(byChance[entity], 0)
	}
	bar, neighbours := quantile(scores, 1-luck), e.neighbourhood().matches
	for range tries {
		found := search(e.ctx, e.Rows.Rows, scouts, depth, e.along(relation)...)
		links := e.geometry.links(e.Rows, pairsAmong(scouts, found, depth, bar))
		if float32(links.Rows) < 3*luck*float32(len(scouts)) {
			return 0
		}
		for i := range links.Rows {
			e.geometry.orient(links.Row(i), relation)
		}
		normalize(links)
		corrected := mean(links)
		kernel.Normalize(corrected)
		change := 1 - kernel.Dot(corrected, relation)
		copy(relation, corrected)

		gain = -2 * luck
		for _, entity := range scouts {
			if scoreAt(found[entity], 0) > bar {
				place, score := find(neighbours[entity], found[entity][0].row)
				gain += bit(score == 0 || place >= neighbourCount/2) / float32(len(scouts))
			}
		}
		if gain <= 0 || change < 0.03 {
			break
		}
	}
	return gain
}

func newFactors(e *Evidence, relations matrix.Matrix) *factors {
	f := &factors{geometry: e.geometry, rows: e.Rows, relations: matrix.Matrix{Cols: e.Rows.Cols}}
	for i := range relations.Rows {
		for _, way := range e.geometry.ways(relations.Row(i)) {
			f.relations.Data = append(f.relations.Data, way...)
			f.relations.Rows++
		}
	}
	normalize(f.relations)
	f.squares, f.all = f.relations.Clone(), spread(f.relations.Rows, f.relations.Rows)
	kernel.Mul(f.squares.Data, f.squares.Data, f.squares.Data)
	return f
}

// fit returns the pair's best score under any relation, the length of its link,
// and the spread that random signs would give the score. Rows that rest on a few
// coordinates have a wide one, and fit anything by chance.
func (f *factors) fit(p Pair) (score, size, spread float32) {
	if len(f.all) == 0 {
		return 0, 0, 1
	}
	var fits [2 * kinds]float32
	scratch := linkRoom.Get().(*matrix.Matrix)
	defer linkRoom.Put(scratch)
	scratch.Resize(1, f.rows.Cols)
	link, best := scratch.Data, 0
	f.geometry.link(link, f.rows, p)
	kernel.Dots(fits[:len(f.all)], link, f.relations.Data, f.all)
	for i := range f.all {
		if fits[i] > fits[best] {
			best = i
		}
	}
	size = length(link)
	kernel.Mul(link, link, link)
	root := learn.Sqrt(float32(f.geometry.coordinates(f.rows.Cols)))
	return fits[best] * root, size * root, learn.Sqrt(kernel.Dot(link, f.squares.Row(best))+tiny) * root
}

var linkRoom = sync.Pool{New: func() any { return new(matrix.Matrix) }}

// likeness is the fit in standard deviations of chance, on the scale of a cosine.
func (f *factors) likeness(p Pair) float32 {
	score, _, spread := f.fit(p)
	return score / spread / learn.Sqrt(float32(f.rows.Cols))
}

func (f *factors) describe(features []float32, p Pair) []float32 {
	score, size, spread := f.fit(p)
	return append(features, score, size, score/(size+tiny), damp(score/spread), bit(f.geometry.isComplex))
}
