package learn

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// Linear is an affine layer. What its methods return is valid until their next call.
type Linear struct {
	weight, bias           *Weight
	in, out, inputGradient matrix.Matrix
}

// Linear adds a layer, initialised as PyTorch does.
func (w *Weights) Linear(name string, in, out int, random *rand.Rand) *Linear {
	l := &Linear{weight: w.add(name+".weight", in, out), bias: w.add(name+".bias", 1, out)}
	Uniform(l.weight.Value.Data, 1/Sqrt(float32(in)), random)
	Uniform(l.bias.Value.Data, 1/Sqrt(float32(in)), random)
	return l
}

// Apply sets out to the layer's output. Unlike Forward, it may run concurrently.
func (l *Linear) Apply(out *matrix.Matrix, in matrix.Matrix) {
	out.Resize(in.Rows, l.bias.Value.Cols)
	kernel.MatMul(*out, in, l.weight.Value)
	for i := range out.Rows {
		kernel.Axpy(1, l.bias.Value.Data, out.Row(i))
	}
}

// Forward returns the layer's output, and remembers its input for Backward.
func (l *Linear) Forward(in matrix.Matrix) matrix.Matrix {
	l.in = in
	l.Apply(&l.out, in)
	return l.out
}

// Backward sets the weights' gradients from that of the last output.
func (l *Linear) Backward(gradient matrix.Matrix) {
	kernel.MatMulTN(l.weight.Gradient, l.in, gradient)
	clear(l.bias.Gradient.Data)
	for i := range gradient.Rows {
		kernel.Axpy(1, gradient.Row(i), l.bias.Gradient.Data)
	}
}

// Propagate is Backward that also returns the gradient of the last input.
func (l *Linear) Propagate(gradient matrix.Matrix) matrix.Matrix {
	l.Backward(gradient)
	l.inputGradient.Resize(l.in.Rows, l.in.Cols)
	kernel.MatMulNT(l.inputGradient, gradient, l.weight.Value)
	return l.inputGradient
}

// An MLP is a stack of affine layers, each followed by ReLU and dropout.
type MLP struct {
	layers  []*Linear
	dropout float64
	random  *rand.Rand
	boost   float32 // what the last pass multiplied the surviving units by
}

// MLP adds a layer between each two of the widths.
func (w *Weights) MLP(name string, widths []int, dropout float64, random *rand.Rand) *MLP {
	m := &MLP{dropout: dropout, random: random}
	for i := range len(widths) - 1 {
		m.layers = append(m.layers, w.Linear(fmt.Sprintf("%s.%d", name, i), widths[i], widths[i+1], random))
	}
	return m
}

// Forward returns the last layer's units. Dropout applies only in training.
func (m *MLP) Forward(x matrix.Matrix, training bool) matrix.Matrix {
	m.boost = 1
	if training {
		m.boost = float32(1 / (1 - m.dropout))
	}
	for _, layer := range m.layers {
		x = layer.Forward(x)
		kernel.ReLU(x.Data)
		if m.boost != 1 {
			Drop(x.Data, m.dropout, m.random)
		}
	}
	return x
}

// Apply is Forward without dropout for concurrent callers, who each bring two
// scratch matrices. The result is one of them.
func (m *MLP) Apply(x matrix.Matrix, scratch *[2]matrix.Matrix) matrix.Matrix {
	for i, layer := range m.layers {
		layer.Apply(&scratch[i%2], x)
		x = scratch[i%2]
		kernel.ReLU(x.Data)
	}
	return x
}

// Backward sets the weights' gradients from that of the last output, which it overwrites.
func (m *MLP) Backward(gradient matrix.Matrix) {
	for i, layer := range slices.Backward(m.layers) {
		kernel.Gate(gradient.Data, layer.out.Data) // a dropped unit is 0 too
		kernel.Scale(m.boost, gradient.Data)
		if i == 0 {
			layer.Backward(gradient)
		} else {
			gradient = layer.Propagate(gradient)
		}
	}
}

// Drop zeroes each value with probability p, and scales the rest to keep the mean.
func Drop(values []float32, p float64, random *rand.Rand) {
	kernel.Scale(float32(1/(1-p)), values)
	threshold := uint16(p * (1 << 16))
	var bits uint64
	for i := range values {
		if i%4 == 0 {
			bits = random.Uint64()
		}
		if uint16(bits) < threshold {
			values[i] = 0
		}
		bits >>= 16
	}
}
