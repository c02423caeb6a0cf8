// Package kernel holds the float32 loops that training and inference spend
// their time in.
package kernel

import (
	"math"

	"github.com/fedpriv/fedpriv/matrix"
)

// Level names the instruction set in use: "avx512", "avx2" or "go".
func Level() string { return "go" }

// HasBFloat16 reports whether Pack honours BFloat16.
func HasBFloat16() bool { return false }

func same(x []float32, others ...[]float32) {
	for _, y := range others {
		if len(x) != len(y) {
			panic("kernel: lengths differ")
		}
	}
}

// Dot returns x·y.
func Dot(x, y []float32) (sum float32) {
	same(x, y)
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Dots sets out[i] to the dot product of x and row rows[i] of table.
func Dots(out, x, table []float32, rows []int32) {
	for i, row := range rows {
		out[i] = Dot(x, table[int(row)*len(x):][:len(x)])
	}
}

// Axpy adds a·x to y.
func Axpy(a float32, x, y []float32) {
	same(x, y)
	for i, v := range x {
		y[i] += a * v
	}
}

// Scale multiplies x by a.
func Scale(a float32, x []float32) {
	for i := range x {
		x[i] *= a
	}
}

// Combine sets dst to a·x + b·y and returns ‖dst‖².
func Combine(dst []float32, a float32, x []float32, b float32, y []float32) (sum float32) {
	same(dst, x, y)
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
		sum += dst[i] * dst[i]
	}
	return sum
}

// Normalize scales x to unit length. A zero vector stays zero.
func Normalize(x []float32) {
	if square := Dot(x, x); square > 0 {
		Scale(float32(1/math.Sqrt(float64(square))), x)
	}
}

// Mul sets dst to the element-wise product of x and y.
func Mul(dst, x, y []float32) {
	same(dst, x, y)
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// ComplexMul sets dst to x∘y.
func ComplexMul(dst, x, y []float32) {
	same(dst, x, y)
	n := len(x) / 2
	for i := range n {
		dst[i], dst[n+i] = x[i]*y[i]-x[n+i]*y[n+i], x[n+i]*y[i]+x[i]*y[n+i]
	}
}

// ComplexMulConj sets dst to x∘conj(y).
func ComplexMulConj(dst, x, y []float32) {
	same(dst, x, y)
	n := len(x) / 2
	for i := range n {
		dst[i], dst[n+i] = x[i]*y[i]+x[n+i]*y[n+i], x[n+i]*y[i]-x[i]*y[n+i]
	}
}

// ModulusDistance returns Σ|xᵢ − yᵢ| over complex coordinates.
func ModulusDistance(x, y []float32) (sum float32) {
	same(x, y)
	n := len(x) / 2
	for i := range n {
		re, im := x[i]-y[i], x[n+i]-y[n+i]
		sum += sqrt(re*re + im*im)
	}
	return sum
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Phases sets dstᵢ to xᵢ/|xᵢ| over complex coordinates, and to 0 where xᵢ is 0.
func Phases(dst, x []float32) {
	same(dst, x)
	n := len(x) / 2
	for i := range n {
		re, im := x[i], x[n+i]
		dst[i], dst[n+i] = 0, 0
		if modulus := sqrt(re*re + im*im); modulus != 0 {
			dst[i], dst[n+i] = re/modulus, im/modulus
		}
	}
}

// Prefetch asks for x to be brought into the cache.
func Prefetch(_ []float32) {}

// AdamStep holds the settings of one update. Rate includes the bias correction.
type AdamStep struct{ Rate, Beta1, Beta2, Epsilon, GradientScale float32 }

// Adam updates weights and the running mean and square of their gradient.
func Adam(weights, gradient, mean, square []float32, s AdamStep) {
	same(weights, gradient, mean, square)
	for i, g := range gradient {
		g *= s.GradientScale
		mean[i] = s.Beta1*mean[i] + (1-s.Beta1)*g
		square[i] = s.Beta2*square[i] + (1-s.Beta2)*g*g
		weights[i] -= s.Rate * mean[i] / (sqrt(square[i]) + s.Epsilon)
	}
}

// ReLU replaces negative values by 0.
func ReLU(x []float32) {
	for i, v := range x {
		x[i] = max(v, 0)
	}
}

// Gate zeroes gradient wherever activation is not positive.
func Gate(gradient, activation []float32) {
	same(gradient, activation)
	for i, v := range activation {
		if v <= 0 {
			gradient[i] = 0
		}
	}
}

// GELU replaces each value v by v·Φ(v).
func GELU(x []float32) {
	for i, v := range x {
		x[i] = v * float32(math.Erfc(-float64(v)/math.Sqrt2)/2)
	}
}

// Softmax turns scores into probabilities and returns log Σ exp xᵢ.
func Softmax(x []float32) (logSumExp float32) {
	top := float32(math.Inf(-1))
	for _, v := range x {
		top = max(top, v)
	}
	var sum float32
	for i, v := range x {
		x[i] = float32(math.Exp(float64(v - top)))
		sum += x[i]
	}
	Scale(1/sum, x)
	return top + float32(math.Log(float64(sum)))
}

// LayerNorm standardises x, then applies gain and bias.
func LayerNorm(x, gain, bias []float32, epsilon float32) {
	same(x, gain, bias)
	var sum float32
	for _, v := range x {
		sum += v
	}
	for i := range x {
		x[i] -= sum / float32(len(x))
	}
	scale := 1 / sqrt(Dot(x, x)/float32(len(x))+epsilon)
	for i, v := range x {
		x[i] = v*scale*gain[i] + bias[i]
	}
}

// MatMul sets dst to a·b.
func MatMul(dst, a, b matrix.Matrix) {
	clear(dst.Data)
	for i := range a.Rows {
		for k, v := range a.Row(i) {
			Axpy(v, b.Row(k), dst.Row(i))
		}
	}
}

// MatMulNT sets dst to a·bᵀ.
func MatMulNT(dst, a, b matrix.Matrix) {
	for i := range a.Rows {
		for j := range b.Rows {
			dst.Row(i)[j] = Dot(a.Row(i), b.Row(j))
		}
	}
}

// MatMulTN sets dst to aᵀ·b.
func MatMulTN(dst, a, b matrix.Matrix) {
	clear(dst.Data)
	for k := range a.Rows {
		for i, v := range a.Row(k) {
			Axpy(v, b.Row(k), dst.Row(i))
		}
	}
}

// Precision is the number format that packed weights are multiplied in.
type Precision int

// The precisions.
const (
	Float32 Precision = iota
	BFloat16
)

// Packed is a frozen weight matrix.
type Packed struct{ weights matrix.Matrix }

// Pack copies weights, which has a row for each output.
func Pack(weights matrix.Matrix, _ Precision) *Packed { return &Packed{weights.Clone()} }

// Apply sets dst to x·weightsᵀ + bias. The bias may be nil.
func (p *Packed) Apply(dst, x matrix.Matrix, bias []float32) {
	MatMulNT(dst, x, p.weights)
	if bias != nil {
		for i := range dst.Rows {
			Axpy(1, bias, dst.Row(i))
		}
	}
}
