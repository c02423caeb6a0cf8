package dp

import (
	"errors"
	"math"
)

// AnalyticSigma returns the least σ at which one release of Gaussian noise, on
// a value of L2 sensitivity 1, is (ε, δ)-differentially private (Balle and Wang
// 2018). Multiply it by any other sensitivity. Unlike the classical
// √(2 ln(1.25/δ))/ε, it holds above ε = 1 too.
func AnalyticSigma(epsilon, delta float64) (float64, error) {
	if err := errors.Join(checkEpsilon(epsilon), checkDelta(delta)); err != nil {
		return 0, err
	}
	return leastNoise(epsilon, delta, analyticTolerance, func(sigma float64) bool {
		return analyticDelta(sigma, epsilon) <= delta
	})
}

// AnalyticEpsilon is the inverse of [AnalyticSigma]: the least ε that σ gives at δ.
func AnalyticEpsilon(sigma, delta float64) (float64, error) {
	if err := errors.Join(checkNoise(sigma), checkDelta(delta)); err != nil {
		return 0, err
	}
	return analyticEpsilon(sigma, delta), nil
}

const analyticTolerance = 1e-12

func analyticEpsilon(sigma, delta float64) float64 {
	holds := func(epsilon float64) bool { return analyticDelta(sigma, epsilon) <= delta }
	if holds(0) {
		return 0
	}
	epsilon, _ := leastThat(holds, roundoff, math.Inf(1), analyticTolerance) // δ(ε) falls to 0
	return epsilon
}

// analyticDelta bounds Φ(1/2σ − εσ) − e^ε·Φ(−1/2σ − εσ) from above.
func analyticDelta(sigma, epsilon float64) float64 {
	with, without := logPhi(0.5/sigma-epsilon*sigma), logPhi(-0.5/sigma-epsilon*sigma)
	// The terms nearly cancel at a large σ, so each is moved by its rounding error.
	slack := 8 * roundoff * (1 - without)
	return math.Exp(logSub(min(with+slack, 0), epsilon+without-slack))
}
