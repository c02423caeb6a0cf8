package learn

import "github.com/fedpriv/fedpriv/matrix"

// SparseRows gathers the gradient of the few rows of a large table that a step touches.
type SparseRows struct {
	slotOf []int32 // one more than the row's place in values; 0 if untouched
	rows   []int32
	values matrix.Matrix
}

// NewSparseRows returns an empty gradient for a table of the given shape.
func NewSparseRows(rows, cols int) *SparseRows {
	return &SparseRows{slotOf: make([]int32, rows), values: matrix.New(0, cols)}
}

// Row returns a row's gradient, to add to. It is valid until the next call.
func (s *SparseRows) Row(row int32) []float32 {
	if s.slotOf[row] == 0 {
		s.rows = append(s.rows, row)
		s.slotOf[row] = int32(len(s.rows))
		s.values.Data = append(s.values.Data, make([]float32, s.values.Cols)...)
	}
	return s.values.Row(int(s.slotOf[row]) - 1)
}

// Touched lists the rows that have a gradient, in the order of their first use.
func (s *SparseRows) Touched() []int32 { return s.rows }

// Reset forgets every gradient.
func (s *SparseRows) Reset() {
	for _, row := range s.rows {
		s.slotOf[row] = 0
	}
	s.rows, s.values.Data = s.rows[:0], s.values.Data[:0]
}

// Restart is Reset for a table that now has so many rows.
func (s *SparseRows) Restart(rows int) {
	s.Reset()
	s.slotOf = append(s.slotOf, make([]int32, max(0, rows-len(s.slotOf)))...)
}

// Has reports whether a row has been touched.
func (s *SparseRows) Has(row int32) bool { return s.slotOf[row] != 0 }

// Matrix returns the touched rows, in the order of Touched.
func (s *SparseRows) Matrix() matrix.Matrix { return s.values.Slice(0, len(s.rows)) }
