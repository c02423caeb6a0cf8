package lists

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A network sorts edges into classes by their features.
type network struct {
	hidden *learn.MLP
	out    *learn.Linear
}

func train(features matrix.Matrix, classes []int, count int) network {
	const units, size, steps, rate, dropout = 96, 128, 1500, 0.005, 0.2
	decay, random := 0.5/float32(features.Rows), newRandom()
	var weights learn.Weights
	n := network{weights.MLP("hidden", []int{features.Cols, units}, dropout, random), weights.Linear("out", units, count, random)}
	picks := make([]int32, size)
	for step := range steps {
		for i := range picks {
			picks[i] = random.Int32N(int32(features.Rows))
		}
		gradient := n.out.Forward(n.hidden.Forward(features.Gather(picks), true)).Clone()
		for i, pick := range picks {
			kernel.Softmax(gradient.Row(i))
			gradient.Row(i)[classes[pick]]--
		}
		kernel.Scale(1.0/size, gradient.Data)
		n.hidden.Backward(n.out.Propagate(gradient))
		for _, w := range weights.All {
			kernel.Axpy(decay, w.Value.Data, w.Gradient.Data)
		}
		weights.Step(rate*float32(steps-step)/steps, 1)
	}
	return n
}

func (n network) classify(features matrix.Matrix) []int {
	var scores matrix.Matrix
	n.out.Apply(&scores, n.hidden.Apply(features, new([2]matrix.Matrix)))
	classes := make([]int, scores.Rows)
	for i := range classes {
		classes[i] = greatest(scores.Row(i))
	}
	return classes
}
