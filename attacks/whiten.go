package attacks

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// whiten centres the rows, turns them onto their principal axes, greatest
// first, and shrinks the axes of more than average spread to the average. Those
// hold an entity's type and popularity, which make unlinked rows look alike.
// Stretching the other axes would mostly stretch noise.
func whiten(rows matrix.Matrix) matrix.Matrix {
	const enough = 1 << 16
	sample := rows.Gather(spread(rows.Rows, enough))
	middle := mean(sample)
	centre(sample, middle)
	axes, spreads := learn.Principal(sample, rows.Cols)
	average := learn.Sqrt(kernel.Dot(spreads, spreads) / float32(max(1, min(rows.Rows, rows.Cols))))
	for i, s := range spreads {
		switch {
		case average < 1e-6: // the rows differ by rounding alone
			clear(axes.Row(i))
		case s > average:
			kernel.Scale(average/s, axes.Row(i))
		}
	}
	white := project(rows, axes)
	centre(white, project(oneRow(middle), axes).Data)
	normalize(white)
	return white
}
