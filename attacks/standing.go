package attacks

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A standing is the graph that an inquiry believes in after a round.
type standing struct {
	*inquiry
	sorting *sorting

	// By pair.
	chances, misses, reaches []float32
	strides, midpoints       []float32 // see sorting.measure
	centres                  []int
	kinds                    matrix.Matrix // how likely each kind is

	// By entity.
	partners [][]match // the likeliest few, with their chances
	ties     []tie

	degrees map[role]float32 // the expected number of links
	// records holds, for each kind, the averages of its pairs' marks.
	records matrix.Matrix
	masses  []float32 // by kind: the expected share of all links
}

// A role is being the head, or the tail, of one relation.
type role struct{ entity, centre int32 }

// A tie sums up an entity's pairs, each weighed by its chance.
type tie struct{ degree, likeness, cosine float32 }

// A kind's record averages so many marks of its pairs. The first two are their misses and their midpoints.
const markCount = 6

func newStanding(q *inquiry) *standing {
	const enough, partners = 6000, 3
	n := len(q.pairs)
	s := &standing{inquiry: q, chances: make([]float32, n), misses: make([]float32, n), reaches: make([]float32, n),
		strides: make([]float32, n), midpoints: make([]float32, n), centres: make([]int, n),
		kinds: matrix.New(n, kinds), partners: make([][]match, q.Rows.Rows), ties: make([]tie, q.Rows.Rows), degrees: make(map[role]float32)}
	for i, odds := range q.odds {
		s.chances[i] = sigmoid(odds)
	}
	s.sorting = q.sortLinks(q.likely(s.chances, enough))
	s.sorting.dissolveBlends()
	parallel.Chunks(n, 1024, func(lo, hi int) {
		link := make([]float32, s.sorting.rows.Cols)
		for i := lo; i < hi; i++ {
			s.centres[i], s.misses[i] = s.sorting.read(q.pairs[i], link, s.kinds.Row(i))
			s.reaches[i] = length(link)
			s.strides[i], s.midpoints[i] = s.sorting.measure(q.pairs[i], link, s.centres[i])
		}
	})
	for i, p := range q.pairs {
		chance := s.chances[i]
		for side, way := range [...]Pair{p, p.Reversed()} {
			t := &s.ties[way.Head]
			*t = tie{t.degree + chance, t.likeness + chance*q.likeness[i], t.cosine + chance*q.features.Row(i)[cosineFeature]}
			if chance > faint {
				s.partners[way.Head] = offer(s.partners[way.Head], match{way.Tail, chance}, partners)
				s.degrees[s.role(i, side)] += chance
			}
		}
	}
	s.keepRecords()
	return s
}

// faint is the chance below which a pair says nothing about others.
const faint = 0.05

// role returns that of the first end of pair i, on side 0, or of its second.
func (s *standing) role(i, side int) role {
	entity, centre := [...]int32{s.pairs[i].Head, s.pairs[i].Tail}[side], s.sorting.roles[s.centres[i]]
	if s.geometry.directed() && centre > 1 {
		return role{entity, int32(centre ^ side)}
	}
	return role{entity, int32(centre &^ 1)}
}

// keepRecords finds out which kinds are relations. The ends of a two-step path
// are near too, but each has the entity between them to prefer.
func (s *standing) keepRecords() {
	s.records, s.masses = matrix.New(markCount, kinds), make([]float32, kinds)
	for i, p := range s.pairs {
		chance := s.chances[i]
		_, there := find(s.near.mixtures[p.Head], p.Tail)
		_, back := find(s.near.mixtures[p.Tail], p.Head)
		share := chance / (faint + min(s.ties[p.Head].degree, s.ties[p.Tail].degree))
		for mark, value := range [markCount]float32{s.misses[i], s.midpoints[i], chance, share, (there + back) / s.near.typical, s.likeness[i] / s.typical} {
			kernel.Axpy(chance*value, s.kinds.Row(i), s.records.Row(mark))
		}
		kernel.Axpy(chance, s.kinds.Row(i), s.masses)
	}
	for i := range s.records.Data {
		s.records.Data[i] /= 1 + s.masses[i%kinds]
	}
	kernel.Scale(1/(1+sum(s.masses)), s.masses)
}

// describe appends how pair i stands among the others.
func (s *standing) describe(features []float32, i int) []float32 {
	p, chance, kindChances := s.pairs[i], s.chances[i], s.kinds.Row(i)
	usualMiss, reach := kernel.Dot(kindChances, s.records.Row(0))+1e-6, length(s.sorting.centres.Row(s.centres[i]))
	features = append(features, damp(s.odds[i]), kindChances[0], kindChances[s.centres[i]/2], kernel.Dot(kindChances, s.masses),
		damp(s.misses[i]/usualMiss), s.misses[i], s.reaches[i], reach, damp(s.reaches[i]/(reach+0.05)))
	for mark := range markCount {
		features = append(features, kernel.Dot(kindChances, s.records.Row(mark)))
	}
	shift := s.midpoints[i] - kernel.Dot(kindChances, s.records.Row(1))
	features = append(features, s.strides[i]/s.typical, damp(10*(s.strides[i]-reach)), damp(10*max(shift, -shift)))
	cosine := s.features.Row(i)[cosineFeature]
	for side, way := range [...]Pair{p, p.Reversed()} {
		t, own := s.ties[way.Head], s.role(i, side)
		others := max(0, t.degree-chance)
		features = append(s.company(features, way), log(0.1+others),
			log(0.1+max(0, s.degrees[own]-chance*bit(chance > faint))), log(0.1+s.degrees[role{own.entity, own.centre ^ 1}]),
			damp(10*(s.likeness[i]*t.degree-t.likeness)/(0.5+others)/s.typical), damp(10*(cosine*t.degree-t.cosine)/(0.5+others)))
	}
	return features
}

// company appends what the head's other partners are to the tail. If the two are
// linked, those are the tail's siblings; if one is its partner, they need not be.
func (s *standing) company(features []float32, p Pair) []float32 {
	var total, likeliest, nearest, content, paths float32
	for _, m := range s.partners[p.Head] {
		if m.row == p.Tail || m.score < 2*faint {
			continue
		}
		alike := dot(s.near.content, Pair{m.row, p.Tail}) / s.near.typical
		_, onward := find(s.partners[p.Tail], m.row)
		total, likeliest, nearest = total+m.score, max(likeliest, m.score), max(nearest, m.score*alike)
		content, paths = content+m.score*alike, paths+m.score*onward
	}
	return append(features, likeliest, nearest, content/(total+faint), paths)
}
