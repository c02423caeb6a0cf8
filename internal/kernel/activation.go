package kernel

import "math"

// ReLU replaces negative values by 0.
func ReLU(x []float32) { Gate(x, x) }

// Gate zeroes gradient wherever activation ≤ 0: it is ReLU's backward pass.
func Gate(gradient, activation []float32) {
	mustFit(len(gradient) == len(activation))
	for lo, hi := range runs(len(gradient), maxRun) {
		gate(gradient[lo:hi], activation[lo:hi])
	}
}

func gateGo(gradient, activation []float32) {
	for i, v := range activation {
		if v <= 0 {
			gradient[i] = 0
		}
	}
}

// GELU replaces each value v by v·Φ(v), to within about 1e-6.
func GELU(x []float32) {
	for lo, hi := range runs(len(x), maxRun) {
		gelu(x[lo:hi])
	}
}

func geluGo(x []float32) {
	for i, v := range x {
		x[i] = v * float32((1+math.Erf(float64(v)/math.Sqrt2))/2)
	}
}

// negligibleScore is how far below the best a score gets probability 0, a
// little before its exponential would be denormal.
const negligibleScore = -80

// Softmax turns scores into probabilities and returns log Σ exp xᵢ. A score of
// -Inf gets probability 0, even if all do; the result is then -Inf.
func Softmax(x []float32) (logSumExp float32) {
	top := maximum(x)
	sum := exponentiate(x, top)
	if sum != 0 {
		scale(1/sum, x)
	}
	return top + float32(math.Log(float64(sum)))
}

// maximumGo never returns -Inf, which could not be subtracted from itself.
func maximumGo(x []float32) float32 {
	top := float32(-math.MaxFloat32)
	for _, v := range x {
		if v > top {
			top = v
		}
	}
	return top
}

// exponentiateGo replaces each v ≤ shift by exp(v − shift) and returns the sum.
func exponentiateGo(x []float32, shift float32) float32 {
	for i, v := range x {
		if v -= shift; v <= negligibleScore {
			x[i] = 0
		} else {
			x[i] = float32(math.Exp(float64(v)))
		}
	}
	return totalGo(x)
}

// LayerNorm sets x to gain·(x − mean)/√(variance + epsilon) + bias.
func LayerNorm(x, gain, bias []float32, epsilon float32) {
	mustFit(len(x) == len(gain) && len(x) == len(bias))
	n := float32(len(x))
	variance := center(x, total(x)/n) / n
	affine(x, 1/sqrt(variance+epsilon), gain, bias)
}

func totalGo(x []float32) float32 {
	var sum float64
	for _, v := range x {
		sum += float64(v)
	}
	return float32(sum)
}

// centerGo subtracts mean from x and then returns ‖x‖².
func centerGo(x []float32, mean float32) float32 {
	for i := range x {
		x[i] -= mean
	}
	return dotGo(x, x)
}

func affineGo(x []float32, a float32, gain, bias []float32) {
	for i, v := range x {
		x[i] = a*v*gain[i] + bias[i]
	}
}
