package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A geometry says how a model's relations carry a head to a tail: by adding a
// vector, or by multiplying each coordinate. That much is public.
type geometry struct{ multiplies, isComplex bool }

var geometries = map[string]geometry{
	"transe":   {},
	"distmult": {multiplies: true},
	"complex":  {multiplies: true, isComplex: true},
	"rotate":   {multiplies: true, isComplex: true},
}

// link sets dst to the relation that a pair's rows suggest: t − h, or t∘conj(h).
func (g geometry) link(dst []float32, rows matrix.Matrix, p Pair) {
	head, tail := rows.Row(int(p.Head)), rows.Row(int(p.Tail))
	switch {
	case g.isComplex:
		kernel.ComplexMulConj(dst, tail, head)
	case g.multiplies:
		kernel.Mul(dst, tail, head)
	default:
		kernel.Combine(dst, 1, tail, -1, head)
	}
}

// links returns the link of each pair.
func (g geometry) links(rows matrix.Matrix, pairs []Pair) matrix.Matrix {
	links := matrix.New(len(pairs), rows.Cols)
	for i, p := range pairs {
		g.link(links.Row(i), rows, p)
	}
	return links
}

// reverse turns a link into that of the same pair read backwards.
func (g geometry) reverse(link []float32) {
	switch {
	case g.isComplex:
		kernel.Scale(-1, link[len(link)/2:])
	case !g.multiplies:
		kernel.Scale(-1, link)
	}
}

// coordinates returns the number of real or complex coordinates in a row.
func (g geometry) coordinates(width int) int {
	if g.isComplex {
		return width / 2
	}
	return width
}

// carry sets dst to where a relation that multiplies takes a row.
func (g geometry) carry(dst, row, relation []float32) {
	if g.isComplex {
		kernel.ComplexMul(dst, row, relation)
	} else {
		kernel.Mul(dst, row, relation)
	}
}

// sizes sets dst to the size of each of a row's coordinates.
func (g geometry) sizes(dst, row []float32) {
	for j := range dst {
		square := row[j] * row[j]
		if g.isComplex {
			square += row[len(dst)+j] * row[len(dst)+j]
		}
		dst[j] = learn.Sqrt(square)
	}
}

// moduli returns the size of each coordinate, centred. A secret relation
// scrambles signs and phases, but a tail is still large where its head is.
func (g geometry) moduli(rows matrix.Matrix) matrix.Matrix {
	sizes := matrix.New(rows.Rows, g.coordinates(rows.Cols))
	parallel.For(rows.Rows, func(i int) {
		g.sizes(sizes.Row(i), rows.Row(i))
	})
	centre(sizes, mean(sizes))
	normalize(sizes)
	return sizes
}

// ways returns a link, and its reverse too if that differs.
func (g geometry) ways(link []float32) [][]float32 {
	if !g.directed() {
		return [][]float32{link}
	}
	reversed := slices.Clone(link)
	g.reverse(reversed)
	return [][]float32{link, reversed}
}

// directed reports whether a link tells its head from its tail.
func (g geometry) directed() bool { return g.isComplex || !g.multiplies }

// orient reverses a link if it then fits a relation better.
func (g geometry) orient(link, relation []float32) {
	forward := kernel.Dot(link, relation)
	if g.reverse(link); kernel.Dot(link, relation) <= forward {
		g.reverse(link)
	}
}

// agreement is 1 if two relations that multiply have the same signs or phases
// wherever both are large. Estimates of one relation from different links rest
// on different coordinates, so their cosine would be low.
func (g geometry) agreement(a, b []float32) float32 {
	sizes := matrix.New(2, g.coordinates(len(a)))
	g.sizes(sizes.Row(0), a)
	g.sizes(sizes.Row(1), b)
	return kernel.Dot(a, b) / (dot(sizes, Pair{0, 1}) + tiny)
}

// sameAgreement is the least agreement of two estimates of one relation.
const sameAgreement = 0.75

// alike reports whether two relations that multiply are one, read either way.
func (g geometry) alike(a, b []float32) bool {
	return slices.ContainsFunc(g.ways(a), func(way []float32) bool { return g.agreement(way, b) > sameAgreement })
}
