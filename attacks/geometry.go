package attacks

import (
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

// moduli returns the size of each coordinate, centred. A secret relation
// scrambles signs and phases, but a tail is still large where its head is.
func (g geometry) moduli(rows matrix.Matrix) matrix.Matrix {
	sizes := matrix.New(rows.Rows, g.coordinates(rows.Cols))
	parallel.For(rows.Rows, func(i int) {
		row, size := rows.Row(i), sizes.Row(i)
		for j := range size {
			square := row[j] * row[j]
			if g.isComplex {
				square += row[len(size)+j] * row[len(size)+j]
			}
			size[j] = learn.Sqrt(square)
		}
	})
	centre(sizes, mean(sizes))
	normalize(sizes)
	return sizes
}
