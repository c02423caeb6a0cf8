package attacks

import (
	"math"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A classifier adds a linear score to that of a small network.
type classifier struct {
	middle, scale []float32
	linear, out   *learn.Linear
	hidden        *learn.MLP
}

// fit minimises the logistic loss on features whose even rows are the true
// pairs. It standardises them in place.
func fit(features matrix.Matrix, random *rand.Rand) *classifier {
	const units, batch, steps, rate, dropout = 32, 128, 500, 0.02, 0.3
	decay := min(0.5, 400/float32(features.Rows)) / 20 // fewer examples are learned by heart sooner
	var weights learn.Weights
	c := &classifier{
		middle: mean(features), scale: make([]float32, features.Cols),
		linear: weights.Linear("linear", features.Cols, 1, random),
		hidden: weights.MLP("hidden", []int{features.Cols, units}, dropout, random),
		out:    weights.Linear("out", units, 1, random),
	}
	centre(features, c.middle)
	for i, value := range features.Data {
		c.scale[i%features.Cols] += value * value / float32(features.Rows)
	}
	for i, variance := range c.scale {
		c.scale[i] = 1 / learn.Sqrt(variance+1e-8)
	}
	for i := range features.Rows {
		kernel.Mul(features.Row(i), features.Row(i), c.scale)
	}

	picks, gradient := make([]int32, batch), matrix.New(batch, 1)
	for step := range steps {
		for i := range picks {
			picks[i] = random.Int32N(int32(features.Rows))
		}
		x := features.Gather(picks)
		linear, deep := c.linear.Forward(x), c.out.Forward(c.hidden.Forward(x, true))
		for i, pick := range picks {
			chance := 1 / (1 + math.Exp(-float64(linear.Data[i]+deep.Data[i])))
			gradient.Data[i] = (float32(chance) - float32(1-pick%2)) / batch
		}
		c.linear.Backward(gradient)
		c.hidden.Backward(c.out.Propagate(gradient))
		for _, w := range weights.All {
			kernel.Axpy(decay, w.Value.Data, w.Gradient.Data)
		}
		weights.Step(rate*float32(steps-step)/steps, 1)
	}
	return c
}

// score returns the log odds that a pair is true. It overwrites the features.
func (c *classifier) score(features []float32) float32 {
	kernel.Axpy(-1, c.middle, features)
	kernel.Mul(features, features, c.scale)
	x := matrix.Matrix{Rows: 1, Cols: len(features), Data: features}
	var linear, deep matrix.Matrix
	c.linear.Apply(&linear, x)
	c.out.Apply(&deep, c.hidden.Apply(x, new([2]matrix.Matrix)))
	return linear.Data[0] + deep.Data[0]
}
