package attacks

import "github.com/fedpriv/fedpriv/matrix"

// This file lends the models' geometry to attacks that are handed pairs, and need no search.

// Links returns the relation that each pair's rows suggest: t − h, or t∘conj(h).
func (e *Evidence) Links(pairs []Pair) matrix.Matrix { return e.geometry.links(e.Rows, pairs) }

// Reverse turns a link into that of the same pair read backwards.
func (e *Evidence) Reverse(link []float32) { e.geometry.reverse(link) }

// Multiplies reports whether a relation multiplies a head's row, and is not added to it.
func (e *Evidence) Multiplies() bool { return e.geometry.multiplies }

// Directed reports whether a link differs from its reverse.
func (e *Evidence) Directed() bool { return e.geometry.directed() }

// Likeness returns the cosine of a pair's rows in what a relation leaves unchanged.
func (e *Evidence) Likeness(p Pair) float32 { return dot(e.content(), p) }
