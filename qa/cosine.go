package qa

import (
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// cosineHead is what the rankers that score by cosine have in common: an MLP on
// the question's first vector, and each silo's columns.
type cosineHead struct {
	blueprint
	weights learn.Weights
	hidden  *learn.MLP
	silos   []*columns

	everyone    []int32           // the candidates when there are no neighbour lists
	candidates  map[int32][]int32 // by topic
	vectors     matrix.Matrix
	lastSquares []float32
}

func newCosineHead(b blueprint) *cosineHead {
	h := &cosineHead{blueprint: b, candidates: map[int32][]int32{}}
	h.hidden = h.weights.MLP("head", []int{b.inputs.width(), b.Hidden1, b.Hidden2}, b.Dropout, b.random)
	for i, rows := range b.Rows {
		h.silos = append(h.silos, newColumns(fmt.Sprint("columns.", i), b.Config, rows, b.random))
	}
	if !b.NeedsNeighbours() {
		for entity := range int32(b.Rows[0].Rows) {
			h.everyone = append(h.everyone, entity)
		}
	}
	return h
}

func (h *cosineHead) forward(batch []Example, training bool) matrix.Matrix {
	h.inputs.stack(&h.vectors, batch)
	return h.hidden.Forward(h.vectors, training)
}

// cosines scores each example's candidates against the query that the same row of hidden yields.
func (h *cosineHead) cosines(hidden matrix.Matrix, batch []Example) []Scores {
	q, scores := queries{hidden: hidden}, make([]Scores, len(batch))
	for i, example := range batch {
		q.topics = append(q.topics, example.Topic)
		scores[i].Candidates = h.everyone
		if h.NeedsNeighbours() {
			scores[i].Candidates = h.candidatesOf(example.Topic)
			q.candidates = append(q.candidates, scores[i].Candidates)
		}
	}
	parts := make([]products, len(h.silos))
	parallel.For(len(h.silos), func(i int) { parts[i] = h.silos[i].score(q) })
	dots, squares := slices.Clone(parts[0].dots), parts[0].squares
	for _, part := range parts[1:] {
		kernel.Axpy(1, part.dots, dots)
		kernel.Axpy(1, part.squares, squares)
	}
	h.lastSquares = squares
	for i := range scores {
		n := len(scores[i].Candidates)
		scores[i].Values, dots = dots[:n], dots[n:]
		kernel.Scale(h.inverseLengths(i), scores[i].Values)
	}
	return scores
}

// inverseLengths is what turns a dot product with query i into a cosine. A joint
// row is one unit row a silo, so its squared length is the number of silos.
func (h *cosineHead) inverseLengths(i int) float32 {
	return 1 / learn.Sqrt(h.lastSquares[i]*float32(len(h.silos))+1e-12)
}

func (h *cosineHead) candidatesOf(topic int32) []int32 {
	if h.candidates[topic] == nil {
		h.candidates[topic] = h.Neighbours.Candidates(topic, h.Caps())
	}
	return h.candidates[topic]
}

// A contest is between a question's best gold and best wrong candidate, by position.
type contest struct{ gold, wrong int }

// hinge returns the paper's loss for one question. It is 0 where there is no contest.
func (h *cosineHead) hinge(s Scores, answers []int32) (c contest, loss float32) {
	c.gold, c.wrong = s.best(answers)
	if c.gold < 0 || c.wrong < 0 {
		return contest{}, 0
	}
	return c, max(0, float32(h.Margin)+s.Values[c.wrong]-s.Values[c.gold])
}

// push returns the gradient of weight × (wrong − gold) for query i, whose cosines are s.
func (h *cosineHead) push(i int, s Scores, c contest, weight float32) push {
	return push{
		up: s.Candidates[c.gold], down: s.Candidates[c.wrong],
		dot:    weight * h.inverseLengths(i),
		square: -weight * (s.Values[c.wrong] - s.Values[c.gold]) / (2*h.lastSquares[i] + 1e-12),
	}
}

// backward carries pushes through the silos' columns to the hidden layer.
func (h *cosineHead) backward(pushes []push) (hidden matrix.Matrix, squaredLength float32) {
	gradients, lengths := make([]matrix.Matrix, len(h.silos)), make([]float32, len(h.silos))
	parallel.For(len(h.silos), func(i int) { gradients[i], lengths[i] = h.silos[i].backward(pushes) })
	for i, gradient := range gradients {
		squaredLength += lengths[i]
		if i > 0 {
			kernel.Axpy(1, gradient.Data, gradients[0].Data)
		}
	}
	return gradients[0], squaredLength
}

func (h *cosineHead) Step(rate, scale float32) {
	h.weights.Step(rate, scale)
	parallel.For(len(h.silos), func(i int) { h.silos[i].step(rate, scale) })
}

func (h *cosineHead) Keep() {
	h.weights.Keep()
	for _, silo := range h.silos {
		silo.keep()
	}
}

func (h *cosineHead) Restore() {
	h.weights.Restore()
	for _, silo := range h.silos {
		silo.restore()
	}
}

func (h *cosineHead) Export(tensors map[string]matrix.Matrix) {
	h.inputs.export(tensors)
	h.weights.Export(tensors)
	for _, silo := range h.silos {
		silo.weights.Export(tensors)
	}
}
