package private

import (
	"math"
	"sync"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

const (
	// sensitivity is the clipping length, in units of the grid that sums are kept on.
	sensitivity = 1 << 12

	// roundingMargin exceeds the relative error of a length taken in float64,
	// which is below 2⁻²⁶ for the largest gradient that the settings allow.
	roundingMargin = 0x1p-20

	// exactInFloat32 is the integer up to which float32 holds them all.
	exactInFloat32 = 1 << 24

	rowsPerTask = 512
)

// A clippedSum adds gradients so that no one of them can move the result by more
// than sensitivity in Euclidean length.
//
// It counts in integers. In a floating-point sum, one more term changes how every
// later one is rounded, by an amount that grows with the private size of the batch
// and that no fixed margin covers.
type clippedSum struct {
	clip   float64
	width  int
	totals []int64
	locks  []sync.Mutex // one a row
}

func newClippedSum(rows, width int, clip float64) *clippedSum {
	return &clippedSum{clip, width, make([]int64, rows*width), make([]sync.Mutex, rows)}
}

// add clips a gradient as one vector and adds it. It is safe for concurrent use.
func (s *clippedSum) add(gradient *learn.SparseRows) {
	values, square := gradient.Matrix(), 0.0
	for _, x := range values.Data {
		square += float64(x) * float64(x)
	}
	if math.IsNaN(square) || math.IsInf(square, 0) {
		return // clipped to nothing, since an error would reveal the triple
	}
	scale := (1 - roundingMargin) * sensitivity / max(s.clip, math.Sqrt(square))
	for i, row := range gradient.Touched() {
		totals := s.totals[int(row)*s.width:][:s.width]
		s.locks[row].Lock()
		for j, x := range values.Row(i) {
			totals[j] += int64(scale * float64(x)) // towards zero, which only shortens
		}
		s.locks[row].Unlock()
	}
}

// drain moves the sum into dst and starts a new one. A total too large to convert
// exactly is clamped: unlike rounding, that never moves two sums further apart.
func (s *clippedSum) drain(dst matrix.Matrix) {
	parallel.Chunks(len(s.totals), rowsPerTask*s.width, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dst.Data[i] = float32(max(-exactInFloat32, min(s.totals[i], exactInFloat32)))
		}
		clear(s.totals[lo:hi])
	})
}
