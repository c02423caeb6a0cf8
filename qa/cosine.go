package qa

import (
	"fmt"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// cosineHead is what the rankers that score by cosine have in common: an MLP on
// the question's first vector, and a Scorer.
type cosineHead struct {
	blueprint
	weights learn.Weights
	hidden  *learn.MLP
	scorer  Scorer
	silos   int

	everyone    []int32           // the candidates when there are no neighbour lists
	candidates  map[int32][]int32 // by topic
	vectors     matrix.Matrix
	lastSquares []float32
}

func newCosineHead(b blueprint) *cosineHead {
	h := &cosineHead{blueprint: b, candidates: map[int32][]int32{}}
	h.hidden = h.weights.MLP("head", []int{b.inputs.width(), b.Hidden1, b.Hidden2}, b.Dropout, b.random)
	entities := b.Remote.Entities
	if h.scorer, h.silos = b.Remote.Scorer, b.Remote.Silos; h.scorer == nil {
		var local concatenation
		for i, rows := range b.Rows {
			local = append(local, NewColumns(fmt.Sprint("columns.", i), b.Config, rows, b.random))
		}
		h.scorer, h.silos, entities = local, len(local), b.Rows[0].Rows
	}
	if !b.NeedsNeighbours() {
		for entity := range int32(entities) {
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
func (h *cosineHead) cosines(hidden matrix.Matrix, batch []Example) ([]Scores, error) {
	q, scores := Queries{Hidden: hidden}, make([]Scores, len(batch))
	for i, example := range batch {
		q.Topics = append(q.Topics, example.Topic)
		scores[i].Candidates = h.everyone
		if h.NeedsNeighbours() {
			scores[i].Candidates = h.candidatesOf(example.Topic)
			q.Candidates = append(q.Candidates, scores[i].Candidates)
		}
	}
	products, err := h.scorer.Score(q)
	if err != nil {
		return nil, err
	}
	dots := products.Dots
	h.lastSquares = products.Squares
	for i := range scores {
		n := len(scores[i].Candidates)
		scores[i].Values, dots = dots[:n], dots[n:]
		kernel.Scale(h.inverseLengths(i), scores[i].Values)
	}
	return scores, nil
}

// inverseLengths is what turns a dot product with query i into a cosine. A joint
// row is one unit row a silo, so its squared length is the number of silos.
func (h *cosineHead) inverseLengths(i int) float32 {
	return 1 / learn.Sqrt(h.lastSquares[i]*float32(h.silos)+1e-12)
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
func (h *cosineHead) push(i int, s Scores, c contest, weight float32) Push {
	return Push{
		Up: s.Candidates[c.gold], Down: s.Candidates[c.wrong],
		Dot:    weight * h.inverseLengths(i),
		Square: -weight * (s.Values[c.wrong] - s.Values[c.gold]) / (2*h.lastSquares[i] + 1e-12),
	}
}

func (h *cosineHead) Step(rate, scale float32) error {
	h.weights.Step(rate, scale)
	return h.scorer.Step(rate, scale)
}

func (h *cosineHead) Keep() error {
	h.weights.Keep()
	return h.scorer.Keep()
}

func (h *cosineHead) Restore() error {
	h.weights.Restore()
	return h.scorer.Restore()
}

func (h *cosineHead) Export(tensors map[string]matrix.Matrix) {
	h.inputs.export(tensors)
	h.weights.Export(tensors)
	local, _ := h.scorer.(concatenation) // remote columns stay where they are
	for _, silo := range local {
		silo.Export(tensors)
	}
}
