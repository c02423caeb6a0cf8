package lists

import (
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
)

// readRows sorts each silo's edges into relations by their links. Nobody says
// how many relations there are, so it makes too many clusters, merges those
// that point the same way, and splits those that hold two relations after all.
func (f *Finding) readRows() error {
	f.fine = make([]*centres, len(f.distinct()))
	directed := true
	for silo, guesses := range f.distinct() {
		s, err := f.examine(silo)
		if err != nil {
			return err
		}
		if len(guesses) == 0 {
			continue
		}
		fine, merged := s.cluster(pairsOf(guesses))
		f.fine[silo], directed = fine, s.Directed()
		// Clusters that noise has made do not merge. The shape is then the better guide.
		if s.noise < 0.5 || merged.kinds() < mostClusters/2 {
			merged.label(guesses)
			s.splitKinds(guesses)
		}
		if err := f.ctx.Err(); err != nil {
			return err
		}
	}
	if !directed {
		f.orient()
	}
	return nil
}

// A group is pairs that are taken for one relation, all read the same way.
type group struct {
	pairs []attacks.Pair
	mean  []float32 // of their links
}

func (s space) newGroup(pairs []attacks.Pair) group {
	g, links := group{pairs, make([]float32, s.Rows.Cols)}, s.links(pairs)
	for i := range links.Rows {
		kernel.Axpy(1/float32(len(pairs)), links.Row(i), g.mean)
	}
	return g
}

func (g group) backwards(s space) group {
	back := group{make([]attacks.Pair, len(g.pairs)), slices.Clone(g.mean)}
	for i, p := range g.pairs {
		back.pairs[i] = p.Reversed()
	}
	s.Reverse(back.mean)
	return back
}

// merge joins the groups that agree most, for as long as any two agree well.
// Products of different relations are about orthogonal. Differences agree in
// part if the relations have the same heads, and a cosine is then near a half.
func (s space) merge(groups []group) []group {
	enough := float32(0.8)
	if s.Multiplies() {
		enough = 0.25 * learn.Sqrt(1-s.noise)
	}
	agreement := s.agreement()
	for {
		best, into, from, turned := enough, -1, -1, group{}
		for j, g := range groups {
			for _, other := range []group{g, g.backwards(s)} {
				for i, cosine := range agreement(other, groups[:j]) {
					if cosine > best {
						best, into, from, turned = cosine, i, j, other
					}
				}
			}
		}
		if into < 0 {
			return groups
		}
		pairs := slices.Concat(groups[into].pairs, turned.pairs)
		share := float32(len(turned.pairs)) / float32(len(pairs))
		kernel.Combine(groups[into].mean, 1-share, groups[into].mean, share, turned.mean)
		groups[into].pairs = pairs
		groups = slices.Delete(groups, from, from+1)
	}
}

// agreement returns a function that gives the cosines of one group's mean with
// others'. A hub's noise does not average out of a mean difference, but its size
// is public, so it is taken out of the products.
func (s space) agreement() func(g group, others []group) []float32 {
	// Slack lets short means agree: those of a symmetric relation, and those that k-means carved out of noise.
	slack := (1-s.noise)/10 + 30*s.noise*s.noise/float32(s.Rows.Cols)
	weights := make([]float32, s.Rows.Rows) // of each entity's row in one group's mean
	products := func(g group, others ...group) (out []float32) {
		for _, p := range g.pairs {
			weights[p.Tail]++
			weights[p.Head]--
		}
		for _, other := range others {
			product := kernel.Dot(g.mean, other.mean)
			if !s.Multiplies() {
				var shared float32
				for _, p := range other.pairs {
					shared += weights[p.Tail] - weights[p.Head]
				}
				product += slack - s.noise*shared/float32(len(g.pairs)*len(other.pairs))
			}
			out = append(out, product)
		}
		for _, p := range g.pairs {
			weights[p.Tail], weights[p.Head] = 0, 0
		}
		return out
	}
	length := func(g group) float32 { return learn.Sqrt(max(tiny, products(g, g)[0])) }
	return func(g group, others []group) []float32 {
		cosines, own := products(g, others...), length(g)
		for i, other := range others {
			cosines[i] /= own * length(other)
		}
		return cosines
	}
}
