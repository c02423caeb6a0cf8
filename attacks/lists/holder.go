package lists

import (
	"context"
	"math/bits"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// Attribute returns, for each edge, the index of the silo that the strongest
// blind attack gives it: the first, if nothing tells the silos apart.
func Attribute(ctx context.Context, e *Evidence) ([]int, error) {
	q, err := open(ctx, e)
	if err != nil {
		return nil, err
	}
	chances, err := q.weighHolders()
	if err != nil {
		return nil, err
	}
	holders := make([]int, chances.Rows)
	for i := range holders {
		holders[i] = greatest(chances.Row(i))
	}
	return holders, nil
}

// weighHolders returns the chance that each silo holds each edge. Among the
// silos that could, it weighs what their rows say and who holds the edges
// nearby, and learns how far to trust the rows as it goes.
func (q *inquiry) weighHolders() (matrix.Matrix, error) {
	const rounds, ruledOut = 6, -1e9
	possible := q.possibleHolders()
	if q.Plain != nil || possible.Cols == 1 {
		return possible, nil
	}
	fits, err := q.fitHolders(possible)
	if err != nil {
		return fits, err
	}
	chances := matrix.New(possible.Rows, possible.Cols)
	weigh := func(logOdds func(edge, silo int) float32) {
		parallel.Chunks(chances.Rows, batch, func(lo, hi int) {
			for edge := lo; edge < hi; edge++ {
				row := chances.Row(edge)
				for silo, can := range possible.Row(edge) {
					if row[silo] = logOdds(edge, silo); can == 0 {
						row[silo] = ruledOut
					}
				}
				kernel.Softmax(row)
			}
		})
	}
	weigh(func(edge, silo int) float32 { return 2 * fits.Row(edge)[silo] })
	cells, count := q.cells()
	for range rounds {
		trust, nearby := discriminate(fits, chances), q.nearby(chances, cells, count)
		weigh(func(edge, silo int) float32 { return trust(silo, fits.Row(edge)[silo]) + nearby(edge, silo) })
	}
	return chances, q.ctx.Err()
}

// possibleHolders marks with a 1 the silos that sent an edge or, failing that, listed both its ends.
func (q *inquiry) possibleHolders() matrix.Matrix {
	possible := matrix.New(len(q.Edges), len(q.Plan.Silos))
	for silo, edges := range q.Plain {
		for _, edge := range edges {
			i, _ := q.index(attacks.PairOf(edge))
			possible.Row(i)[silo] = 1
		}
	}
	named := matrix.New(q.Entities, possible.Cols)
	for silo, names := range q.Names {
		for _, entity := range names {
			named.Row(int(entity))[silo] = 1
		}
	}
	for i, p := range q.pairs {
		row := possible.Row(i)
		if kernel.Dot(row, row) == 0 {
			kernel.Mul(row, named.Row(int(p.Head)), named.Row(int(p.Tail)))
		}
		if kernel.Dot(row, row) == 0 {
			for silo := range row {
				row[silo] = 1
			}
		}
	}
	return possible
}

// fitHolders returns how linked each edge looks in each silo's own rows, in
// standard units; all zero if the server has no such rows.
func (q *inquiry) fitHolders(possible matrix.Matrix) (matrix.Matrix, error) {
	fits := matrix.New(possible.Rows, possible.Cols)
	if len(q.Uploads) < possible.Cols {
		return fits, nil
	}
	for silo := range q.Uploads {
		s, err := q.examine(silo)
		if err != nil {
			return fits, err
		}
		var own []attacks.Pair
		for i, p := range q.pairs {
			if possible.Row(i)[silo] > 0 {
				own = append(own, p)
			}
		}
		column := s.linkedness(q.pairs, own)
		var sum, squares float64
		for _, fit := range column {
			sum, squares = sum+float64(fit), squares+float64(fit*fit)
		}
		mean := sum / float64(len(column))
		deviation := learn.Sqrt(float32(max(0, squares/float64(len(column))-mean*mean)) + 1e-6)
		for i, fit := range column {
			fits.Row(i)[silo] = (fit - float32(mean)) / deviation
		}
	}
	return fits, nil
}

// discriminate returns the log odds that a fit gives a silo, if the fits of
// its edges and of the others are Gaussians of one variance.
func discriminate(fits, chances matrix.Matrix) func(silo int, fit float32) float32 {
	held, sums := make([]float32, fits.Cols), make([]float32, fits.Cols)
	for i, chance := range chances.Data {
		held[i%fits.Cols] += chance
		sums[i%fits.Cols] += chance * fits.Data[i]
	}
	return func(silo int, fit float32) float32 {
		// The fits have mean 0 and variance 1.
		own, others := sums[silo]/(held[silo]+1), -sums[silo]/(float32(fits.Rows)-held[silo]+1)
		return (own - others) * (fit - (own+others)/2) / max(0.05, 1+own*others)
	}
}

// nearby returns the log odds that the other edges give a silo. An entity that
// a silo listed must have some edge there, and edges between entities of like
// degrees and lists have like holders. With no lists, an entity stays with its silos.
func (q *inquiry) nearby(chances matrix.Matrix, cells []int, count int) func(edge, silo int) float32 {
	const doubt = 1e-3
	chances = chances.Clone()
	held, logNone, alike := matrix.New(q.Entities, chances.Cols), matrix.New(q.Entities, chances.Cols), matrix.New(count, chances.Cols)
	for i, p := range q.pairs {
		kernel.Axpy(1, chances.Row(i), alike.Row(cells[i]))
		for _, end := range [2]int32{p.Head, p.Tail} {
			kernel.Axpy(1, chances.Row(i), held.Row(int(end)))
			for silo, chance := range chances.Row(i) {
				logNone.Row(int(end))[silo] += log(1 - (1-doubt)*chance)
			}
		}
	}
	return func(edge, silo int) float32 {
		chance := chances.Row(edge)[silo]
		odds := max(0, alike.Row(cells[edge])[silo]-chance) + 1
		for _, end := range [2]int32{q.pairs[edge].Head, q.pairs[edge].Tail} {
			if q.Names != nil {
				odds /= 1 + 10*doubt - min(1, exp(logNone.Row(int(end))[silo])/(1-(1-doubt)*chance))
			} else if end == q.pairs[edge].Tail {
				odds *= max(0, held.Row(int(end))[silo]-chance) + 1
			}
		}
		return log(odds)
	}
}

// cells numbers the edges alike whose ends agree in their lists and, roughly, their degrees.
func (q *inquiry) cells() (cells []int, count int) {
	roles := make([]uint64, q.Entities)
	for entity := range roles {
		roles[entity] = uint64(bits.Len(uint(q.web.Degree(int32(entity)))) / 2)
	}
	for silo, names := range q.Names {
		for _, entity := range names {
			roles[entity] ^= bits.RotateLeft64(1, 5+silo)
		}
	}
	numbers := make(map[[2]uint64]int)
	for _, p := range q.pairs {
		key := [2]uint64{roles[p.Head], roles[p.Tail]}
		if _, seen := numbers[key]; !seen {
			numbers[key] = len(numbers)
		}
		cells = append(cells, numbers[key])
	}
	return cells, len(numbers)
}
