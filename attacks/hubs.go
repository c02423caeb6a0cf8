package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

func init() { register(Attack{Name: "hubs", Knowledge: None, Reconstruct: hubs}) }

// hubs links entities to the few values, such as genres or years, that many of
// them share. A search for neighbours misses those behind a crowd of siblings.
// But a translation to a few tails leaves them opposite everyone else.
func hubs(e *Evidence) []Pair {
	const perEntity, batch = 4, 1024
	outliers, white := opposite(e.Rows), e.whitened.rows()
	if len(outliers) == 0 {
		return nil
	}
	values := white.Gather(outliers)
	centre(values, mean(values))
	normalize(values)
	packed := kernel.Pack(values, kernel.Float32)

	best := make([][]match, white.Rows)
	parallel.Chunks(white.Rows, batch, func(lo, hi int) {
		products := matrix.New(hi-lo, len(outliers))
		packed.Apply(products, white.Slice(lo, hi), nil)
		for row := lo; row < hi; row++ {
			if _, isOutlier := slices.BinarySearch(outliers, int32(row)); isOutlier {
				continue
			}
			for i, score := range products.Row(row - lo) {
				if score > leastCosine {
					best[row] = offer(best[row], match{outliers[i], score}, perEntity)
				}
			}
		}
	})
	var pairs []Pair
	var scores []float32
	for row, list := range best {
		for _, m := range list {
			pairs, scores = append(pairs, Pair{int32(row), m.row}), append(scores, m.score)
		}
	}
	return rank(pairs, func(i int) float32 { return scores[i] })
}

// opposite returns, in order, the rows that lie unusually far against the mean.
func opposite(rows matrix.Matrix) []int32 {
	const most = 1024
	along := project(rows, matrix.Matrix{Rows: 1, Cols: rows.Cols, Data: mean(rows)}).Data
	lower, upper := quantile(along, 0.25), quantile(along, 0.75)
	fence := min(0, lower-(upper-lower))
	var far []match
	for row, value := range along {
		if value < fence {
			far = offer(far, match{int32(row), -value}, most)
		}
	}
	outliers := make([]int32, len(far))
	for i, m := range far {
		outliers[i] = m.row
	}
	slices.Sort(outliers)
	return outliers
}
