package attacks

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A classifier adds a linear score to that of a small network.
type classifier struct {
	middle, scale []float32
	weights       learn.Weights
	linear, out   *learn.Linear
	hidden        *learn.MLP
}

// newClassifier takes the number of features, and then the widths of the hidden layers.
func newClassifier(widths []int, dropout float64, random *rand.Rand) *classifier {
	c := &classifier{middle: make([]float32, widths[0]), scale: make([]float32, widths[0])}
	c.linear = c.weights.Linear("linear", widths[0], 1, random)
	c.hidden = c.weights.MLP("hidden", widths, dropout, random)
	c.out = c.weights.Linear("out", widths[len(widths)-1], 1, random)
	return c
}

// tabulate returns the features of n cases, which describe appends.
func tabulate(n int, describe func(features []float32, i int) []float32) matrix.Matrix {
	if n == 0 {
		return matrix.Matrix{}
	}
	first := describe(nil, 0)
	table := matrix.Matrix{Rows: n, Cols: len(first), Data: append(make([]float32, 0, n*len(first)), first...)}
	for i := 1; i < n; i++ {
		table.Data = describe(table.Data, i)
	}
	return table
}

// A course says how long and how warily a classifier learns.
type course struct {
	steps       int
	rate, decay float32
}

// fit minimises the logistic loss. It standardises the features in place.
func (c *classifier) fit(features matrix.Matrix, isTrue func(row int) bool, course course, random *rand.Rand) {
	const batch = 128
	c.middle = mean(features)
	for i, value := range features.Data {
		gap := value - c.middle[i%features.Cols]
		c.scale[i%features.Cols] += gap * gap / float32(features.Rows)
	}
	for i, variance := range c.scale {
		c.scale[i] = bit(variance > 1e-7) / learn.Sqrt(variance+1e-8)
	}
	c.standardise(features)

	picks, gradient := make([]int32, batch), matrix.New(batch, 1)
	for step := range course.steps {
		for i := range picks {
			picks[i] = random.Int32N(int32(features.Rows))
		}
		x := features.Gather(picks)
		linear, deep := c.linear.Forward(x), c.out.Forward(c.hidden.Forward(x, true))
		for i, row := range picks {
			gradient.Data[i] = (sigmoid(linear.Data[i]+deep.Data[i]) - bit(isTrue(int(row)))) / batch
		}
		c.linear.Backward(gradient)
		c.hidden.Backward(c.out.Propagate(gradient))
		for _, w := range c.weights.All {
			kernel.Axpy(course.decay, w.Value.Data, w.Gradient.Data)
		}
		c.weights.Step(course.rate*float32(course.steps-step)/float32(course.steps), 1)
	}
}

func (c *classifier) standardise(features matrix.Matrix) {
	for i := range features.Rows {
		kernel.Axpy(-1, c.middle, features.Row(i))
		kernel.Mul(features.Row(i), features.Row(i), c.scale)
	}
}

// scores returns the log odds that each case is true. It overwrites the features.
func (c *classifier) scores(features matrix.Matrix) []float32 {
	c.standardise(features)
	var linear, deep matrix.Matrix
	c.linear.Apply(&linear, features)
	c.out.Apply(&deep, c.hidden.Apply(features, new([2]matrix.Matrix)))
	kernel.Axpy(1, deep.Data, linear.Data)
	return linear.Data
}

// tensors returns all that the classifier has learned, by name, sharing its storage.
func (c *classifier) tensors() map[string]matrix.Matrix {
	tensors := map[string]matrix.Matrix{"middle": oneRow(c.middle), "scale": oneRow(c.scale)}
	c.weights.Export(tensors)
	return tensors
}

// fitPairwise learns from few examples, of which the even rows are the true ones.
func fitPairwise(features matrix.Matrix, random *rand.Rand) *classifier {
	c := newClassifier([]int{features.Cols, 32}, 0.3, random)
	decay := min(0.5, 400/float32(features.Rows)) / 20 // fewer examples are learned by heart sooner
	c.fit(features, func(row int) bool { return row%2 == 0 }, course{steps: 500, rate: 0.02, decay: decay}, random)
	return c
}
