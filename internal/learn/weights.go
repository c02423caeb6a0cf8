// Package learn holds the parts that the trainers are built from: dense layers
// under Adam, and tables of rows under row-wise Adagrad.
package learn

import (
	"fmt"
	"math"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Weight is a trained matrix and the gradient of the last batch.
type Weight struct {
	Name            string
	Value, Gradient matrix.Matrix

	mean, square, kept []float32
}

// Weights are the trained matrices of one model. The zero value has none yet.
type Weights struct {
	All   []*Weight
	steps int
}

func (w *Weights) add(name string, rows, cols int) *Weight {
	n := rows * cols
	weight := &Weight{name, matrix.New(rows, cols), matrix.New(rows, cols), make([]float32, n), make([]float32, n), make([]float32, n)}
	w.All = append(w.All, weight)
	return weight
}

// SquaredGradient returns the squared length of all the gradients together.
func (w *Weights) SquaredGradient() (sum float32) {
	for _, weight := range w.All {
		sum += kernel.Dot(weight.Gradient.Data, weight.Gradient.Data)
	}
	return sum
}

// Step takes one step of Adam, with PyTorch's constants, on the gradients times scale.
func (w *Weights) Step(rate, scale float32) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	w.steps++
	spread := math.Sqrt(1 - math.Pow(beta2, float64(w.steps)))
	step := kernel.AdamStep{
		Rate:  rate * float32(spread/(1-math.Pow(beta1, float64(w.steps)))),
		Beta1: beta1, Beta2: beta2, Epsilon: float32(epsilon * spread), GradientScale: scale,
	}
	for _, weight := range w.All {
		parallel.Chunks(len(weight.mean), 1<<16, func(lo, hi int) {
			kernel.Adam(weight.Value.Data[lo:hi], weight.Gradient.Data[lo:hi], weight.mean[lo:hi], weight.square[lo:hi], step)
		})
	}
}

// Shrink multiplies every value by a factor, which is decoupled weight decay.
func (w *Weights) Shrink(factor float32) {
	for _, weight := range w.All {
		kernel.Scale(factor, weight.Value.Data)
	}
}

// Keep remembers the current values.
func (w *Weights) Keep() {
	for _, weight := range w.All {
		copy(weight.kept, weight.Value.Data)
	}
}

// Restore returns to the values at the last Keep.
func (w *Weights) Restore() {
	for _, weight := range w.All {
		copy(weight.Value.Data, weight.kept)
	}
}

// Export adds the values, by name, to tensors.
func (w *Weights) Export(tensors map[string]matrix.Matrix) {
	for _, weight := range w.All {
		tensors[weight.Name] = weight.Value
	}
}

// Import copies exported values into the matrices of the same names and shapes.
func Import(into, from map[string]matrix.Matrix) error {
	for name, m := range into {
		stored := from[name]
		if stored.Rows != m.Rows || stored.Cols != m.Cols {
			return fmt.Errorf("weight %q is %d×%d, and these settings need %d×%d", name, stored.Rows, stored.Cols, m.Rows, m.Cols)
		}
		copy(m.Data, stored.Data)
	}
	return nil
}
