package attacks

import (
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A describer turns a pair into features, with the help of some known triples.
type describer struct {
	*inquiry
	white matrix.Matrix

	// links holds the direction of each relation's mean link, if relations multiply.
	links     matrix.Matrix
	relations []int32
	// circles holds what is known of each entity's partners.
	circles map[int32]*circle
}

// A circle is the direction in which an entity's known partners lie. A hub has
// many, and they show where its other partners are better than its own noisy row.
type circle struct {
	direction []float32
	size      float32
}

func newDescriber(q *inquiry, known []graph.Triple) *describer {
	d := &describer{inquiry: q, white: q.whitened(), circles: make(map[int32]*circle)}
	byRelation := make(map[int32][]Pair)
	for _, t := range known {
		byRelation[t.Relation] = append(byRelation[t.Relation], Pair{t.Head, t.Tail})
		d.meet(t.Head, t.Tail)
		d.meet(t.Tail, t.Head)
	}
	for _, c := range d.circles {
		kernel.Normalize(c.direction)
	}
	if d.geometry.multiplies {
		d.links, d.relations = matrix.New(len(byRelation), d.Rows.Cols), spread(len(byRelation), len(byRelation))
		for i, relation := range slices.Sorted(maps.Keys(byRelation)) {
			copy(d.links.Row(i), mean(d.geometry.links(d.Rows, byRelation[relation])))
		}
		normalize(d.links)
	}
	return d
}

func (d *describer) meet(entity, partner int32) {
	if d.circles[entity] == nil {
		d.circles[entity] = &circle{direction: make([]float32, d.white.Cols)}
	}
	d.circles[entity].size++
	kernel.Axpy(1, d.white.Row(int(partner)), d.circles[entity].direction)
}

// describe appends the pair's features.
func (d *describer) describe(features []float32, p Pair) []float32 {
	const typeAxes = 3
	features = append(features, dot(d.Rows, p), dot(d.near.content, p))

	// Where next to no row has a neighbour beyond chance, the inquiry's findings are only more noise to learn from.
	if d.near.standingOut > 0.05 {
		features = d.leads.describe(append(features, d.leads.likeness(p), d.verdict(p)), p)
		for _, ends := range [...]Pair{p, p.Reversed()} {
			features = append(d.standing.company(features, ends), d.rival(ends), log(0.1+d.standing.ties[ends.Head].degree))
			features = d.near.surroundings(features, ends.Head)
		}
	}

	// Noise drowns the lesser axes first, so bands of them are weighed apart.
	head, tail := d.white.Row(int(p.Head)), d.white.Row(int(p.Tail))
	for lo, hi := 0, 1; lo < len(head); lo, hi = hi, min(len(head), 2*hi) {
		features = append(features, kernel.Dot(head[lo:hi], tail[lo:hi]))
	}

	for _, ends := range [...]Pair{p, p.Reversed()} {
		var likeness, size float32
		if c := d.circles[ends.Head]; c != nil {
			likeness, size = kernel.Dot(c.direction, d.white.Row(int(ends.Tail))), log(1+c.size)
		}
		features = append(features, likeness, size, likeness*size, d.outward[ends.Head])
		features = append(features, d.white.Row(int(ends.Head))[:min(typeAxes, d.white.Cols)]...)
	}

	if d.links.Rows > 0 {
		link, fits := make([]float32, d.Rows.Cols), make([]float32, d.links.Rows)
		d.geometry.link(link, d.Rows, p)
		kernel.Dots(fits, link, d.links.Data, d.relations)
		features = append(features, slices.Max(fits), sum(fits), kernel.Dot(link, link))
	}
	return features
}
