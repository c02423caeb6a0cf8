package learn

import (
	"math"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Mixture is a mixture of spherical Gaussians, each with a variance of its own.
type Mixture struct {
	Means matrix.Matrix
	// Terms turn a sample x into each component's log odds, which are linear in
	// mean·x, ‖x‖² and 1. There is a row of coefficients for each of the three.
	Terms matrix.Matrix
}

// NewMixture returns a mixture for Fit, or for stored values, to fill.
func NewMixture(components, width int) Mixture {
	return Mixture{matrix.New(components, width), matrix.New(3, components)}
}

// Shares turns a sample's dot products with the means, in place, into the components' shares of it.
func (m Mixture) Shares(dots []float32, squaredLength float32) {
	kernel.Mul(dots, dots, m.Terms.Row(0))
	kernel.Axpy(squaredLength, m.Terms.Row(1), dots)
	kernel.Axpy(1, m.Terms.Row(2), dots)
	kernel.Softmax(dots)
}

// Fit runs expectation maximisation, from means halfway to random samples.
func (m Mixture) Fit(samples matrix.Matrix, random *rand.Rand) {
	const rounds = 15
	if samples.Rows == 0 {
		return
	}
	n, components := float32(samples.Rows), m.Means.Rows
	squares, meanSquare := make([]float32, samples.Rows), float32(1e-9)
	for i := range squares {
		squares[i] = kernel.Dot(samples.Row(i), samples.Row(i))
		meanSquare += squares[i] / n
	}
	for k := range components {
		kernel.Axpy(0.5, samples.Row(random.IntN(samples.Rows)), m.Means.Row(k))
		m.setTerms(k, meanSquare, 1)
	}
	shares := matrix.New(samples.Rows, components)
	for range rounds {
		kernel.MatMulNT(shares, samples, m.Means)
		counts, sums := make([]float32, components), make([]float32, components)
		for i, square := range squares {
			m.Shares(shares.Row(i), square)
			kernel.Axpy(1, shares.Row(i), counts)
			kernel.Axpy(square, shares.Row(i), sums)
		}
		kernel.MatMulTN(m.Means, shares, samples)
		for k := range components {
			// The two small additions keep a component from collapsing onto one sample, or none.
			count, mean := counts[k]+1e-3, m.Means.Row(k)
			kernel.Scale(1/count, mean)
			m.setTerms(k, max(0, sums[k]/count-kernel.Dot(mean, mean))+meanSquare/50, count/n)
		}
	}
}

// setTerms takes a component's variance, summed over coordinates, and its weight.
func (m Mixture) setTerms(k int, variance, weight float32) {
	// Counting all of an embedding's coordinates as independent would make every share 0 or 1.
	const freedom = 16
	precision, mean := freedom/variance, m.Means.Row(k)
	m.Terms.Row(0)[k] = precision
	m.Terms.Row(1)[k] = -precision / 2
	m.Terms.Row(2)[k] = float32(math.Log(float64(weight))-freedom/2*math.Log(float64(variance))) - precision/2*kernel.Dot(mean, mean)
}
