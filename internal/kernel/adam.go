package kernel

// AdamStep holds the settings of one update.
type AdamStep struct {
	Rate          float32 // includes the bias correction
	Beta1, Beta2  float32
	Epsilon       float32 // must be positive
	GradientScale float32 // multiplies the gradient first
}

// negligibleMoment is where a moment becomes 0. Without a gradient it would
// decay into the denormal numbers, which are slow, and rounding would hold it
// there for good.
const negligibleMoment = 0x1p-100

// Adam updates the running mean and square of the gradient, then subtracts
// Rate·mean/(√square + Epsilon) from weights.
func Adam(weights, gradient, mean, square []float32, s AdamStep) {
	n := len(weights)
	mustFit(len(gradient) == n && len(mean) == n && len(square) == n)
	for lo, hi := range runs(n, maxRun) {
		adam(weights[lo:hi], gradient[lo:hi], mean[lo:hi], square[lo:hi],
			s.Rate, s.Beta1, s.Beta2, s.Epsilon, s.GradientScale)
	}
}

func adamGo(weights, gradient, mean, square []float32, rate, beta1, beta2, epsilon, gradientScale float32) {
	for i, g := range gradient {
		g *= gradientScale
		mean[i] = flush(beta1*mean[i] + (1-beta1)*g)
		square[i] = flush(beta2*square[i] + (1-beta2)*(g*g))
		weights[i] -= rate * (mean[i] / (sqrt(square[i]) + epsilon))
	}
}

func flush(moment float32) float32 {
	if max(moment, -moment) <= negligibleMoment {
		return 0
	}
	return moment
}
