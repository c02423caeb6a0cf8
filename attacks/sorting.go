package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A sorting is what some pairs' links tell of the silo's secret relations: their
// clusters, and which of those are one. Not every cluster is a relation:
// siblings make one, and so do the two ends of a two-step path.
type sorting struct {
	*clusters
	rows matrix.Matrix // what links are taken between
	// roles gives each centre the one that stands for its relation and direction.
	roles [2 * kinds]int
	sizes [kinds]int
}

func (e *Evidence) sortLinks(pairs []Pair) *sorting {
	s, links := &sorting{rows: e.Rows}, e.geometry.links(e.Rows, pairs)
	siblings := make([]float32, links.Cols)
	if e.geometry.multiplies {
		// Siblings agree, so their link is a row's link with itself.
		selves := make([]Pair, len(pairs))
		for i, p := range pairs {
			selves[i] = Pair{p.Head, p.Head}
		}
		siblings = mean(e.geometry.links(e.Rows, selves))
		normalize(links)
	} else {
		axes := translationAxes(links)
		s.rows, links, siblings = project(e.Rows, axes), project(links, axes), siblings[:axes.Rows]
	}
	s.clusters = cluster(e.geometry, links, siblings)
	s.merge(pairs, links)
	return s
}

// translationAxes returns the few directions that stand out among links. They
// span the relation vectors; along the rest, links differ by noise.
func translationAxes(links matrix.Matrix) matrix.Matrix {
	axes, spreads := learn.Principal(links, links.Cols)
	bar := max(spreads[0]/12, 1.35*spreads[len(spreads)/2])
	count := 1
	for count < min(kinds, len(spreads)) && spreads[count] > bar {
		count++
	}
	return axes.Slice(0, count)
}

// read sets link to that of a pair, and chances to how likely it is of each kind.
func (s *sorting) read(p Pair, link, chances []float32) (centre int, miss float32) {
	if s.geometry.link(link, s.rows, p); s.geometry.multiplies {
		kernel.Normalize(link)
	}
	return s.classify(chances, link)
}

// measure returns how far a pair's link goes in a centre's direction and, for a
// translation, where the pair's midpoint lies on that line: heads and tails each have their place.
func (s *sorting) measure(p Pair, link []float32, centre int) (stride, midpoint float32) {
	size := length(s.centres.Row(centre)) + 1e-6
	if forward := s.centres.Row(centre &^ 1); !s.geometry.multiplies {
		midpoint = (kernel.Dot(s.rows.Row(int(p.Head)), forward) + kernel.Dot(s.rows.Row(int(p.Tail)), forward)) / size / 2
	}
	return kernel.Dot(link, s.centres.Row(centre)) / size, midpoint
}

// A group is the links of one kind, all read the same way.
type group struct {
	links [][]float32
	// few says that most of them end in the same few entities.
	few bool
}

// merge sets the roles. Each kind joins the larger one that it is most surely part of, if any.
func (s *sorting) merge(pairs []Pair, links matrix.Matrix) {
	groups := s.groups(pairs, links)
	order := rank(spread(kinds, kinds), func(kind int) float32 { return float32(s.sizes[kind]) })
	for i, kind := range order {
		forward := 2 * int(kind)
		role, surest := forward, float32(1)
		for _, larger := range order[:i] {
			for other := 2 * int(larger); other < 2*int(larger)+2 && (kind == 0) == (larger == 0); other++ {
				if sameness := s.sameness(forward, other, groups); sameness > surest {
					role, surest = s.roles[other], sameness
				}
			}
		}
		s.roles[forward], s.roles[forward+1] = role, role^1
	}
}

func (s *sorting) groups(pairs []Pair, links matrix.Matrix) (groups [kinds]group) {
	const few = 5
	nearest := make([]int, links.Rows)
	s.assign(nearest, make([]float32, links.Rows), links)
	type end struct{ kind, entity int32 }
	var coincidences [kinds]int
	seen := make(map[end]int)
	for i, centre := range nearest {
		kind := centre / 2
		if centre%2 == 1 {
			s.geometry.reverse(links.Row(i))
		}
		groups[kind].links = append(groups[kind].links, links.Row(i))
		s.sizes[kind]++
		for _, e := range [...]end{{int32(kind), pairs[i].Head}, {int32(kind), pairs[i].Tail}} {
			coincidences[kind] += 2 * seen[e]
			seen[e]++
		}
	}
	for kind, size := range s.sizes {
		groups[kind].few = few*coincidences[kind] > size*size
	}
	return groups
}

// sameness is above 1 if two centres, the first of them forward, belong to one relation.
func (s *sorting) sameness(a, b int, groups [kinds]group) float32 {
	from, to := s.centres.Row(a), s.centres.Row(b)
	if s.geometry.multiplies {
		return s.geometry.agreement(from, to) / sameAgreement
	}
	// The links to one hub make a cluster of their own, a little apart from their relation's others.
	const hubCosine = 0.65
	if groups[a/2].few || groups[b/2].few {
		return kernel.Dot(from, to) / (length(from)*length(to) + tiny) / hubCosine
	}
	// Two relations have a valley between them, and the halves of one do not.
	const valley = 0.5
	axis := make([]float32, len(from))
	square := kernel.Combine(axis, 1, to, -1, from) + tiny
	start := kernel.Dot(from, axis)
	var near [3]float32 // the links near one centre, halfway, and near the other
	for _, centre := range [...]int{a, b} {
		for _, link := range groups[centre/2].links {
			along := (float32(1-2*(centre%2))*kernel.Dot(link, axis) - start) / square
			for i := range near {
				near[i] += bit(max(along-float32(i)/2, float32(i)/2-along) < 0.15)
			}
		}
	}
	return near[1] / (1 + min(near[0], near[2])) / valley
}

// means returns the direction of each role's mean link, and the roles of the relations read forward, siblings aside.
func (s *sorting) means() (means matrix.Matrix, forward []int32) {
	means = matrix.New(2*kinds, s.rows.Cols)
	for centre, role := range s.roles {
		kernel.Axpy(float32(s.sizes[centre/2]), s.centres.Row(centre), means.Row(role))
	}
	normalize(means)
	return means, slices.DeleteFunc(slices.Clone(s.all), func(centre int32) bool {
		return centre < 2 || centre%2 == 1 || s.roles[centre] != int(centre) || s.sizes[centre/2] == 0
	})
}

// dissolveBlends gives the links that lie between two relations to the nearer of
// them. Such links are of pairs that both relations join.
func (s *sorting) dissolveBlends() {
	means, forward := s.means()
	cosine := func(a, b int32) float32 { return dot(means, Pair{a, b}) }
	var weights [kinds]int
	for kind, size := range s.sizes {
		weights[s.roles[2*kind]/2] += size
	}
	var ways []int32
	for _, role := range forward {
		if 30*weights[role/2] > slices.Max(weights[:]) {
			ways = append(ways, role, role+1)
		}
	}
	for _, blend := range forward {
		into, least := blend, float32(0.35)
		for _, a := range ways {
			for _, b := range ways {
				toA, toB, between := cosine(blend, a), cosine(blend, b), cosine(a, b)
				if a/2 == blend/2 || b/2 == blend/2 || a/2 == b/2 || toA < toB || toB <= max(between, 0.4) {
					continue
				}
				// What the two leave unexplained, as a share of what the nearer does by itself.
				rest := toB - toA*between
				if left := 1 - rest*rest/((1-between*between)*(1-toA*toA)+tiny); left < least {
					into, least = a, left
				}
			}
		}
		if into == blend {
			continue
		}
		ways = slices.DeleteFunc(ways, func(role int32) bool { return role/2 == blend/2 })
		for centre, role := range s.roles {
			if role/2 == int(blend/2) {
				s.roles[centre] = int(into) ^ role%2
			}
		}
	}
}
