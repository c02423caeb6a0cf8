package qa

import (
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A memory is a learned score for each edge, added to every step along it. Where
// the lists hold invented edges, it keeps which ones have led to answers.
type memory struct {
	neighbours   *graph.Neighbours
	rate         float32
	scores, kept matrix.Matrix
	squares      []float32
	gradients    *learn.SparseRows
}

func newMemory(b blueprint) *memory {
	edges := b.Neighbours.Edges()
	return &memory{b.Neighbours, float32(b.MemoryRate), matrix.New(1, edges), matrix.New(1, edges), make([]float32, edges), learn.NewSparseRows(edges, 1)}
}

func (m *memory) edge(s step) int32 { return m.neighbours.EdgeAt(s.from, int(s.position)) }

// step descends, by Adagrad with a floor that keeps a faint gradient from making a full step.
func (m *memory) step(batch int) {
	const floor = 0.1
	for _, edge := range m.gradients.Touched() {
		gradient := m.gradients.Row(edge)[0] * float32(batch)
		m.squares[edge] += gradient * gradient
		m.scores.Data[edge] -= m.rate * gradient / learn.Sqrt(m.squares[edge]+floor)
	}
}
