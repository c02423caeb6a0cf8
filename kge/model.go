// Package kge trains knowledge graph embeddings: TransE, DistMult, ComplEx and
// RotatE, on one trainer.
//
// Start with [Train] and [DefaultConfig]. To add a model, implement [Model] and
// list it in models.
package kge

import (
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Model scores a triple in two steps: it turns the head and the relation into
// a query, and compares that with the tail. Entity rows have unit length.
// Complex rows hold all their real parts, then all their imaginary parts.
type Model interface {
	// Width returns the number of reals in a row of dim coordinates.
	Width(dim int) int
	// Constrain moves a relation's row to the nearest that the model allows.
	Constrain(relation []float32)
	Query(query, head, relation []float32)
	// Relate writes the relation that a pair implies, up to its length or moduli.
	Relate(relation, head, tail []float32)
	// Scores compares the query with the given rows; higher is likelier.
	Scores(scores, query []float32, entities matrix.Matrix, tails []int32)
	// Backward adds weight times the gradient of a triple's score to gradient.
	// It may overwrite scratch, which has room for two rows.
	Backward(gradient Rows, weight float32, triple Rows, query, scratch []float32)
}

// Rows are the three rows of a triple, or their gradients.
type Rows struct{ Head, Relation, Tail []float32 }

var models = map[string]Model{
	"transe":   transE{},
	"distmult": bilinear{1, kernel.Mul, kernel.Mul},
	"complex":  bilinear{2, kernel.ComplexMul, kernel.ComplexMulConj},
	"rotate":   rotatE{},
}

// Models returns the names that [Config] accepts.
func Models() []string { return slices.Sorted(maps.Keys(models)) }

// transE scores −‖h + r − t‖.
type transE struct{}

func (transE) Width(dim int) int { return dim }

func (transE) Constrain([]float32) {}

func (transE) Query(query, head, relation []float32) { kernel.Combine(query, 1, head, 1, relation) }

func (transE) Relate(relation, head, tail []float32) { kernel.Combine(relation, 1, tail, -1, head) }

func (transE) Scores(scores, query []float32, entities matrix.Matrix, tails []int32) {
	squares := kernel.Dot(query, query) + 1 // ‖q‖² + ‖t‖²
	kernel.Dots(scores, query, entities.Data, tails)
	for i, dot := range scores {
		scores[i] = -learn.Sqrt(max(0, squares-2*dot))
	}
}

func (transE) Backward(gradient Rows, weight float32, triple Rows, query, scratch []float32) {
	gap := scratch[:len(query)]
	weight /= learn.Sqrt(kernel.Combine(gap, 1, triple.Tail, -1, query) + tiny)
	kernel.Axpy(weight, gap, gradient.Head)
	kernel.Axpy(weight, gap, gradient.Relation)
	kernel.Axpy(-weight, gap, gradient.Tail)
}

// bilinear scores Re⟨h∘r, t⟩: DistMult over the reals, ComplEx over the complex numbers.
type bilinear struct {
	parts                 int
	times, timesConjugate func(dst, x, y []float32)
}

func (m bilinear) Width(dim int) int { return m.parts * dim }

// Constrain keeps the mean squared modulus at 1. A relation that could grow
// would meet any margin without the entities learning much.
func (m bilinear) Constrain(relation []float32) {
	kernel.Scale(learn.Sqrt(float32(len(relation)/m.parts)/(kernel.Dot(relation, relation)+tiny)), relation)
}

func (m bilinear) Query(query, head, relation []float32) { m.times(query, head, relation) }

func (m bilinear) Relate(relation, head, tail []float32) { m.timesConjugate(relation, tail, head) }

func (bilinear) Scores(scores, query []float32, entities matrix.Matrix, tails []int32) {
	kernel.Dots(scores, query, entities.Data, tails)
}

func (m bilinear) Backward(gradient Rows, weight float32, triple Rows, query, scratch []float32) {
	kernel.Axpy(weight, query, gradient.Tail)
	throughProduct(gradient, weight, triple, triple.Tail, scratch[:len(query)], m.timesConjugate)
}

// rotatE scores −Σ|hᵢrᵢ − tᵢ|, where every |rᵢ| is 1.
type rotatE struct{}

func (rotatE) Width(dim int) int { return 2 * dim }

func (rotatE) Constrain(relation []float32) { kernel.Phases(relation, relation) }

func (rotatE) Query(query, head, relation []float32) { kernel.ComplexMul(query, head, relation) }

func (rotatE) Relate(relation, head, tail []float32) { kernel.ComplexMulConj(relation, tail, head) }

func (rotatE) Scores(scores, query []float32, entities matrix.Matrix, tails []int32) {
	for i, tail := range tails {
		scores[i] = -kernel.ModulusDistance(query, entities.Row(int(tail)))
	}
}

func (rotatE) Backward(gradient Rows, weight float32, triple Rows, query, scratch []float32) {
	direction := scratch[:len(query)]
	kernel.Combine(direction, 1, triple.Tail, -1, query)
	kernel.Phases(direction, direction)
	kernel.Axpy(-weight, direction, gradient.Tail)
	throughProduct(gradient, weight, triple, direction, scratch[len(query):], kernel.ComplexMulConj)
}

// throughProduct carries the gradient of the query h∘r back to h and r.
func throughProduct(gradient Rows, weight float32, triple Rows, ofQuery, scratch []float32, timesConjugate func(dst, x, y []float32)) {
	timesConjugate(scratch, ofQuery, triple.Relation)
	kernel.Axpy(weight, scratch, gradient.Head)
	timesConjugate(scratch, ofQuery, triple.Head)
	kernel.Axpy(weight, scratch, gradient.Relation)
}

// tiny keeps a zero length from dividing.
const tiny = 1e-12
