package qa

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// Columns are one silo's part of a cosine ranker: its rows, and the slice of the
// head's last layer that yields its columns of the query. Nothing else in the
// ranker touches a row, and only sums of what Columns return are ever used.
type Columns struct {
	anchor, tune bool
	weights      learn.Weights
	last         *learn.Linear
	rows         *learn.UnitRows
	rowGradients *learn.SparseRows
	undo         *learn.SparseRows // rows as they were at the last Keep

	topics               []int32
	query, queryGradient matrix.Matrix
	products             Products
}

// NewColumns tunes rows in place, if the config says so. Its weights' names start with name.
func NewColumns(name string, config Config, rows matrix.Matrix, random *rand.Rand) *Columns {
	c := &Columns{
		anchor: config.Anchor, tune: config.TuneRows,
		rows:         learn.NewUnitRows(rows, config.RowRate),
		rowGradients: learn.NewSparseRows(rows.Rows, rows.Cols),
		undo:         learn.NewSparseRows(rows.Rows, rows.Cols),
	}
	c.last = c.weights.Linear(name, config.Hidden2, rows.Cols, random)
	return c
}

// Score is this silo's term of [Scorer.Score]. The result is valid until the next call.
func (c *Columns) Score(q Queries) Products {
	c.topics, c.query = q.Topics, c.last.Forward(q.Hidden)
	c.products.Squares = c.products.Squares[:0]
	for i, topic := range q.Topics {
		query := c.query.Row(i)
		if c.anchor {
			kernel.Axpy(1, c.rows.Row(int(topic)), query)
		}
		c.products.Squares = append(c.products.Squares, kernel.Dot(query, query))
	}
	dots := matrix.Matrix{Data: c.products.Dots}
	if q.Candidates == nil {
		dots.Resize(c.query.Rows, c.rows.Rows)
		kernel.MatMulNT(dots, c.query, c.rows.Matrix)
	} else {
		starts := offsets(q.Candidates)
		dots.Resize(1, starts[len(q.Candidates)])
		parallel.Chunks(len(q.Candidates), 16, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				kernel.Dots(dots.Data[starts[i]:starts[i+1]], c.query.Row(i), c.rows.Data, q.Candidates[i])
			}
		})
	}
	c.products.Dots = dots.Data
	return c.products
}

// Backward is this silo's term of [Scorer.Backward].
func (c *Columns) Backward(pushes []Push) (hidden matrix.Matrix, squaredLength float32) {
	c.queryGradient.Resize(c.query.Rows, c.query.Cols)
	c.rowGradients.Reset()
	for i, p := range pushes {
		query, gradient := c.query.Row(i), c.queryGradient.Row(i)
		kernel.Combine(gradient, p.Dot, c.rows.Row(int(p.Down)), -p.Dot, c.rows.Row(int(p.Up)))
		kernel.Axpy(2*p.Square, query, gradient)
		if c.tune && p.Dot != 0 {
			kernel.Axpy(p.Dot, query, c.rowGradients.Row(p.Down))
			kernel.Axpy(-p.Dot, query, c.rowGradients.Row(p.Up))
			if c.anchor {
				kernel.Axpy(1, gradient, c.rowGradients.Row(c.topics[i]))
			}
		}
	}
	hidden = c.last.Propagate(c.queryGradient)
	for _, row := range c.rowGradients.Touched() {
		gradient := c.rowGradients.Row(row)
		squaredLength += kernel.Dot(gradient, gradient)
	}
	return hidden, squaredLength + c.weights.SquaredGradient()
}

// Step descends along the last gradient times scale.
func (c *Columns) Step(rate, scale float32) {
	c.weights.Step(rate, scale)
	for _, row := range c.rowGradients.Touched() {
		if !c.undo.Has(row) {
			copy(c.undo.Row(row), c.rows.Row(int(row)))
		}
		gradient := c.rowGradients.Row(row)
		kernel.Scale(scale, gradient)
		c.rows.Descend(row, gradient)
	}
}

// Keep remembers the weights and rows.
func (c *Columns) Keep() {
	c.weights.Keep()
	c.undo.Reset()
}

// Restore returns to the last Keep.
func (c *Columns) Restore() {
	c.weights.Restore()
	for _, row := range c.undo.Touched() {
		copy(c.rows.Row(int(row)), c.undo.Row(row))
	}
	c.undo.Reset()
}

// Export adds the weights, and not the rows, to tensors.
func (c *Columns) Export(tensors map[string]matrix.Matrix) { c.weights.Export(tensors) }

// offsets returns where each list starts when they are laid end to end, and then their total length.
func offsets(lists [][]int32) []int {
	starts := make([]int, len(lists)+1)
	for i, list := range lists {
		starts[i+1] = starts[i] + len(list)
	}
	return starts
}
