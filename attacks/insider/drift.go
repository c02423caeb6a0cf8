package insider

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/sums"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// drift is for concat, where a silo gets back its own rows, tuned. A topic's row
// moves toward the row of its answer and away from that of a wrong candidate,
// and the silo knows both rows, having made them.
func drift(ctx context.Context, e Evidence) attacks.Finding {
	const least = 1e-4 // of a move that is more than rounding
	var entities, places []int32
	moves := novelty(e)
	for i, entity := range e.Returned.Entities {
		if kernel.Dot(moves.Row(i), moves.Row(i)) > least*least {
			entities, places = append(entities, entity), append(places, int32(i))
		}
	}
	b := newBridges(e)
	if len(entities) == 0 {
		return b.finding("drift")
	}
	moves, rows := align(moves.Gather(places), e.Returned.Sent.Gather(places))
	for topic, pulls := range strongestPulls(ctx, moves, rows) {
		for _, p := range pulls {
			b.span(attacks.Pair{Head: entities[topic], Tail: entities[p.row]}, p.cosine*p.cosine)
		}
	}
	f := b.finding("drift")
	// Rows that the silo links are alike, so a move also leans toward the step before its answer.
	support := f.Membership
	f.Membership = func(p attacks.Pair) float32 {
		head, hasHead := slices.BinarySearch(entities, p.Head)
		tail, hasTail := slices.BinarySearch(entities, p.Tail)
		if !hasHead || !hasTail {
			return support(p)
		}
		there, back := kernel.Dot(moves.Row(head), rows.Row(tail)), kernel.Dot(moves.Row(tail), rows.Row(head))
		return support(p) + (there*there+back*back-2/float32(rows.Cols))/100
	}
	return f
}

// align readies moves and rows for comparing. It shrinks the
// directions that many of either share: the questions' own, and entities' types.
func align(moves, rows matrix.Matrix) (_, _ matrix.Matrix) {
	normalize := func(m matrix.Matrix) {
		for i := range m.Rows {
			kernel.Normalize(m.Row(i))
		}
	}
	normalize(moves)
	normalize(rows)
	both := matrix.Matrix{Rows: 2 * rows.Rows, Cols: rows.Cols, Data: slices.Concat(moves.Data, rows.Data)}
	both = sums.Sphere(both, both.Cols)
	normalize(both)
	return both.Slice(0, rows.Rows), both.Slice(rows.Rows, both.Rows)
}

// A pull is a row that another moved toward, or away from.
type pull struct {
	row    int
	cosine float32
}

// strongestPulls explains each move by a few rows, taking the best at a time.
// It keeps those that chance would not match so well.
func strongestPulls(ctx context.Context, moves, rows matrix.Matrix) [][]pull {
	const batch, most = 128, 6
	bar := float32(math.Sqrt(2 * math.Log(float64(rows.Rows+1)) / float64(rows.Cols)))
	pulls, packed := make([][]pull, moves.Rows), kernel.Pack(rows, kernel.BFloat16)
	parallel.Chunks(moves.Rows, batch, func(lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		cosines := matrix.New(hi-lo, rows.Rows)
		packed.Apply(cosines, moves.Slice(lo, hi), nil)
		for i := lo; i < hi; i++ {
			var near []int32
			for row, cosine := range cosines.Row(i - lo) {
				if (cosine > 0.7*bar || cosine < -0.7*bar) && row != i {
					near = append(near, int32(row))
				}
			}
			left, fits := slices.Clone(moves.Row(i)), make([]float32, len(near))
			for len(near) > 0 && len(pulls[i]) < most {
				kernel.Dots(fits, left, rows.Data, near)
				fit := slices.MaxFunc(fits, func(a, b float32) int { return cmp.Compare(a*a, b*b) })
				if fit*fit <= bar*bar*kernel.Dot(left, left) {
					break
				}
				row := int(near[slices.Index(fits, fit)])
				pulls[i] = append(pulls[i], pull{row, fit})
				kernel.Axpy(-fit, rows.Row(row), left)
			}
		}
	})
	return pulls
}
