// Package matrix holds the dense float32 matrices that embeddings, question
// vectors and weights are stored in.
package matrix

import "slices"

// Matrix is a row-major matrix. Copies of a Matrix share their Data.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	m := Matrix{rows, cols, make([]float32, rows*cols)}
	preferHugePages(m.Data)
	return m
}

// Row returns row i, which shares m's storage.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Slice returns rows [lo, hi), which share m's storage.
func (m Matrix) Slice(lo, hi int) Matrix {
	return Matrix{hi - lo, m.Cols, m.Data[lo*m.Cols : hi*m.Cols]}
}

// Clone returns a copy of m with storage of its own.
func (m Matrix) Clone() Matrix {
	clone := New(m.Rows, m.Cols)
	copy(clone.Data, m.Data)
	return clone
}

// Gather returns a copy of the given rows, in the given order.
func (m Matrix) Gather(rows []int32) Matrix {
	out := New(len(rows), m.Cols)
	for i, row := range rows {
		copy(out.Row(i), m.Row(int(row)))
	}
	return out
}

// Resize reshapes a scratch matrix, allocating only when it has to grow. Its
// contents are then unspecified.
func (m *Matrix) Resize(rows, cols int) {
	m.Rows, m.Cols, m.Data = rows, cols, slices.Grow(m.Data[:0], rows*cols)[:rows*cols]
}
