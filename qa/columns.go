package qa

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// queries is what the head asks of the rows: one query for each row of hidden.
type queries struct {
	hidden matrix.Matrix
	topics []int32
	// candidates is nil to ask about every entity.
	candidates [][]int32
}

// products are the parts of a cosine that add up over silos.
type products struct {
	dots    []float32 // query · candidate, query after query
	squares []float32 // ‖query‖²
}

// A push is the loss's gradient for one query: dot for the product with the
// candidate down, −dot for that with up, and square for ‖query‖².
type push struct {
	up, down    int32
	dot, square float32
}

// columns is one silo's part of a cosine ranker: its rows, and the slice of the
// head's last layer that yields its columns of the query. Nothing else in the
// ranker touches a row, and only sums of what columns returns are ever used.
type columns struct {
	anchor, tune bool
	weights      learn.Weights
	last         *learn.Linear
	rows         *learn.UnitRows
	rowGradients *learn.SparseRows
	undo         *learn.SparseRows // rows as they were at the last keep

	topics               []int32
	query, queryGradient matrix.Matrix
	products             products
}

func newColumns(name string, config Config, rows matrix.Matrix, random *rand.Rand) *columns {
	c := &columns{
		anchor: config.Anchor, tune: config.TuneRows,
		rows:         learn.NewUnitRows(rows, config.RowRate),
		rowGradients: learn.NewSparseRows(rows.Rows, rows.Cols),
		undo:         learn.NewSparseRows(rows.Rows, rows.Cols),
	}
	c.last = c.weights.Linear(name, config.Hidden2, rows.Cols, random)
	return c
}

func (c *columns) score(q queries) products {
	c.topics, c.query = q.topics, c.last.Forward(q.hidden)
	c.products.squares = c.products.squares[:0]
	for i, topic := range q.topics {
		query := c.query.Row(i)
		if c.anchor {
			kernel.Axpy(1, c.rows.Row(int(topic)), query)
		}
		c.products.squares = append(c.products.squares, kernel.Dot(query, query))
	}
	dots := matrix.Matrix{Data: c.products.dots}
	if q.candidates == nil {
		dots.Resize(c.query.Rows, c.rows.Rows)
		kernel.MatMulNT(dots, c.query, c.rows.Matrix)
	} else {
		starts := offsets(q.candidates)
		dots.Resize(1, starts[len(q.candidates)])
		parallel.Chunks(len(q.candidates), 16, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				kernel.Dots(dots.Data[starts[i]:starts[i+1]], c.query.Row(i), c.rows.Data, q.candidates[i])
			}
		})
	}
	c.products.dots = dots.Data
	return c.products
}

// backward returns the gradient of the last queries' hidden layer, and the
// squared length of the gradients that it keeps for step.
func (c *columns) backward(pushes []push) (hidden matrix.Matrix, squaredLength float32) {
	c.queryGradient.Resize(c.query.Rows, c.query.Cols)
	c.rowGradients.Reset()
	for i, p := range pushes {
		query, gradient := c.query.Row(i), c.queryGradient.Row(i)
		kernel.Combine(gradient, p.dot, c.rows.Row(int(p.down)), -p.dot, c.rows.Row(int(p.up)))
		kernel.Axpy(2*p.square, query, gradient)
		if c.tune && p.dot != 0 {
			kernel.Axpy(p.dot, query, c.rowGradients.Row(p.down))
			kernel.Axpy(-p.dot, query, c.rowGradients.Row(p.up))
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

func (c *columns) step(rate, scale float32) {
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

func (c *columns) keep() {
	c.weights.Keep()
	c.undo.Reset()
}

func (c *columns) restore() {
	c.weights.Restore()
	for _, row := range c.undo.Touched() {
		copy(c.rows.Row(int(row)), c.undo.Row(row))
	}
	c.undo.Reset()
}

// offsets returns where each list starts when they are laid end to end, and then their total length.
func offsets(lists [][]int32) []int {
	starts := make([]int, len(lists)+1)
	for i, list := range lists {
		starts[i+1] = starts[i] + len(list)
	}
	return starts
}
