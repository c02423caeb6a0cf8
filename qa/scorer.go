package qa

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Scorer is the half of a cosine ranker that touches rows. All that it returns
// is a sum over the silos' [Columns], so those may be anywhere.
type Scorer interface {
	Score(Queries) (Products, error)
	// Backward takes a push for each of the last queries. It returns the gradient
	// of their hidden layer, and the squared length of the gradients that it keeps for Step.
	Backward([]Push) (hidden matrix.Matrix, squaredLength float32, err error)
	Step(rate, scale float32) error
	Keep() error
	Restore() error
}

// Queries are what the head asks of the rows: one query for each row of Hidden.
type Queries struct {
	Hidden matrix.Matrix
	Topics []int32
	// Candidates is nil to ask about every entity.
	Candidates [][]int32
}

// Products are the parts of a cosine that add up over silos.
type Products struct {
	Dots    []float32 // query · candidate, query after query
	Squares []float32 // ‖query‖²
}

// A Push is the loss's gradient for one query: Dot for the product with the
// candidate Down, −Dot for that with Up, and Square for ‖query‖².
type Push struct {
	Up, Down    int32
	Dot, Square float32
}

// concatenation is the Scorer of a server that holds all the columns itself.
type concatenation []*Columns

func (c concatenation) Score(q Queries) (Products, error) {
	parts := make([]Products, len(c))
	parallel.For(len(c), func(i int) { parts[i] = c[i].Score(q) })
	sum := Products{slices.Clone(parts[0].Dots), parts[0].Squares}
	for _, part := range parts[1:] {
		kernel.Axpy(1, part.Dots, sum.Dots)
		kernel.Axpy(1, part.Squares, sum.Squares)
	}
	return sum, nil
}

func (c concatenation) Backward(pushes []Push) (hidden matrix.Matrix, squaredLength float32, err error) {
	gradients, lengths := make([]matrix.Matrix, len(c)), make([]float32, len(c))
	parallel.For(len(c), func(i int) { gradients[i], lengths[i] = c[i].Backward(pushes) })
	for i := 1; i < len(c); i++ {
		kernel.Axpy(1, gradients[i].Data, gradients[0].Data)
		lengths[0] += lengths[i]
	}
	return gradients[0], lengths[0], nil
}

func (c concatenation) Step(rate, scale float32) error {
	return c.each(func(silo *Columns) { silo.Step(rate, scale) })
}

func (c concatenation) Keep() error    { return c.each((*Columns).Keep) }
func (c concatenation) Restore() error { return c.each((*Columns).Restore) }

func (c concatenation) each(do func(*Columns)) error {
	parallel.For(len(c), func(i int) { do(c[i]) })
	return nil
}
