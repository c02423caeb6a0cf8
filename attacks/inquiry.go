package attacks

import (
	"cmp"
	"math"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// An inquiry works out which pairs are linked, from the rows alone.
//
// It starts from leads, the pairs that may be, and judges them in rounds. The
// first round looks at each pair by itself. The later ones also look at its
// standing after the round before: whether its link is of a kind that looks like
// a relation, and whether its ends have better partners. Each round drops the
// hopeless pairs.
type inquiry struct {
	*Evidence
	near  *neighbourhood
	leads leads

	pairs    []Pair    // the end that thinks more of the other comes first
	likeness []float32 // by pair
	best     [][]match // by entity: its three leads of greatest likeness
	typical  float32   // the likeness of a good lead
	outward  []float32 // by entity: how far it lies along the mean row

	features matrix.Matrix // by pair, after the first round: those that it saw
	odds     []float32     // by pair: the log odds that it is linked
	standing *standing     // nil before the first round
	verdicts map[Pair]float32
}

// leads are what a geometry has to say of pairs.
type leads interface {
	// likeness returns how alike a pair's rows are with the relation taken out.
	likeness(Pair) float32
	// describe appends the features that only this geometry has.
	describe(features []float32, p Pair) []float32
}

const (
	rounds = 4
	// hopeless is the log odds below which a pair is dropped.
	hopeless = -4.5
)

func (e *Evidence) inquire() *inquiry {
	q := e.openInquiry()
	judges := e.geometry.bench().rounds
	for _, judge := range append(judges[:], judges[rounds-1]) { // the last gains from a second look
		if e.ctx.Err() == nil || q.standing == nil {
			q.hear(judge)
		}
	}
	q.verdicts = make(map[Pair]float32, len(q.pairs))
	for i, p := range q.pairs {
		q.verdicts[p.Unordered()] = q.odds[i] - hopeless
	}
	return q
}

func (e *Evidence) openInquiry() *inquiry {
	q := &inquiry{Evidence: e, near: e.neighbourhood(), best: make([][]match, e.Rows.Rows)}
	if e.geometry.multiplies {
		q.pairs, q.leads = e.factorLeads()
	} else {
		q.pairs, q.leads = e.hubLeads()
	}
	q.outward = standardise(project(e.Rows, oneRow(mean(e.Rows))).Data)
	q.likeness = make([]float32, len(q.pairs))
	parallel.Chunks(len(q.pairs), 1024, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			q.likeness[i] = q.leads.likeness(q.pairs[i])
		}
	})
	for i, p := range q.pairs {
		q.best[p.Head] = offer(q.best[p.Head], match{p.Tail, q.likeness[i]}, 3)
		q.best[p.Tail] = offer(q.best[p.Tail], match{p.Head, q.likeness[i]}, 3)
	}
	sample := e.Sample()
	tops := make([]float32, len(sample))
	for i, entity := range sample {
		tops[i] = scoreAt(q.best[entity], 0)
	}
	q.typical = max(leastCosine, quantile(tops, 0.8))
	for i, p := range q.pairs {
		if q.rival(p) > q.rival(p.Reversed()) {
			q.pairs[i] = p.Reversed()
		}
	}
	return q
}

// rival returns the likeness of the head's best lead other than the tail.
func (q *inquiry) rival(p Pair) float32 {
	list := q.best[p.Head]
	if len(list) > 0 && list[0].row == p.Tail {
		list = list[1:]
	}
	return scoreAt(list, 0)
}

// cosineFeature is the place of a pair's plain cosine among its features.
const cosineFeature = 0

// describe appends the features of pair i.
func (q *inquiry) describe(features []float32, i int) []float32 {
	if q.standing != nil {
		return q.standing.describe(append(features, q.features.Row(i)...), i)
	}
	p, likeness, cosine := q.pairs[i], q.likeness[i], dot(q.Rows, q.pairs[i])
	content := likeness
	if q.geometry.multiplies {
		content = dot(q.near.content, p)
	}
	features = append(features, cosine/q.typical, damp(10*(likeness-cosine)/q.typical), content/q.near.typical,
		likeness/q.typical, q.near.surprise(likeness), q.typical)
	features = q.near.conditions(features)
	for _, way := range [...]Pair{p, p.Reversed()} {
		features = append(q.near.regard(features, way), q.outward[way.Head],
			damp(10*(likeness-q.rival(way))/q.typical), damp(10*(likeness-scoreAt(q.best[way.Head], 2))/q.typical))
	}
	return q.leads.describe(features, p)
}

// hear runs one round.
func (q *inquiry) hear(judge *classifier) {
	const batch = 512
	type survivors struct {
		indices  []int32
		odds     []float32
		features []float32
	}
	batches := make([]survivors, (len(q.pairs)+batch-1)/batch)
	parallel.Chunks(len(q.pairs), batch, func(lo, hi int) {
		s := &batches[lo/batch]
		table := tabulate(hi-lo, func(features []float32, i int) []float32 { return q.describe(features, lo+i) })
		for i, odds := range judge.scores(table.Clone()) {
			if odds > hopeless {
				s.indices, s.odds = append(s.indices, int32(lo+i)), append(s.odds, odds)
				s.features = append(s.features, table.Row(i)[:cmp.Or(q.features.Cols, table.Cols)]...)
			}
		}
	})
	q.odds, q.features.Data = q.odds[:0], q.features.Data[:0]
	for _, s := range batches {
		for i, index := range s.indices {
			q.pairs[len(q.odds)], q.likeness[len(q.odds)] = q.pairs[index], q.likeness[index]
			q.odds = append(q.odds, s.odds[i])
		}
		q.features.Data = append(q.features.Data, s.features...)
	}
	kept := len(q.odds)
	q.pairs, q.likeness = q.pairs[:kept], q.likeness[:kept]
	q.features.Rows, q.features.Cols = kept, len(q.features.Data)/max(1, kept)
	q.standing = newStanding(q)
}

// verdict returns by how much any pair's log odds ended above hopeless, or 0.
func (q *inquiry) verdict(p Pair) float32 { return q.verdicts[p.Unordered()] }

// likely returns a sample of the pairs, each drawn in proportion to its chance.
func (q *inquiry) likely(chances []float32, enough int) []Pair {
	var pairs []Pair
	step, passed := math.Max(0.5, float64(sum(chances))/float64(enough)), 0.0
	for i, chance := range chances {
		if passed += float64(chance); passed >= step {
			pairs, passed = append(pairs, q.pairs[i]), math.Mod(passed, step)
		}
	}
	return pairs
}
