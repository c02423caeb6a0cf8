package dp

import (
	"errors"
	"math"

	"github.com/fedpriv/fedpriv/internal/input"
)

// PLD accounts by the whole distribution of the privacy loss, which is tight.
//
// Its approximations all raise ε: losses move to a grid in a way that can only
// reveal more, tails that are cut off count toward δ, and so does a bound on the
// Fourier transform's round-off. Together they typically cost about 0.1% of ε.
// They cost more, and [RDP] may do better, past ten million steps or when a δ
// below 1e-12 meets a very low sample rate.
var PLD PLDAccountant

// PLDAccountant is the type of [PLD].
type PLDAccountant struct{}

const (
	// tailShare is the share of δ that each cut-off tail may take.
	tailShare = 1e-6
	// deltaMargin is the share of δ set aside for rounding outside the transform.
	deltaMargin = 1e-5
)

// Epsilon implements [Accountant].
func (PLDAccountant) Epsilon(delta float64, events ...Event) (float64, error) {
	return account(delta, events, func(runs []run) float64 {
		if sigma, ok := plainGaussian(runs); ok {
			return analyticEpsilon(sigma, delta)
		}
		aim := func(lambda, moment float64) float64 { return epsilonFromMoment(lambda, moment, delta) }
		epsilon := 0.0
		for _, underP := range []bool{true, false} {
			epsilon = max(epsilon, compose(runs, underP, delta*tailShare, aim).epsilon(delta/(1+deltaMargin)))
		}
		return epsilon
	})
}

// Delta returns a δ for which the events together are (ε, δ)-differentially private.
func (PLDAccountant) Delta(epsilon float64, events ...Event) (float64, error) {
	runs, err := gather(events)
	if err = errors.Join(input.Range("epsilon", epsilon, 0, maxEpsilon), err); err != nil || epsilon >= pureSum(runs) {
		return 0, err
	}
	if sigma, ok := plainGaussian(runs); ok {
		return max(analyticDelta(sigma, epsilon), minDelta*tailShare), nil // underflow must not claim δ = 0
	}
	aim := func(lambda, moment float64) float64 { return logDeltaFromMoment(lambda, moment, epsilon) }
	delta := 0.0
	for _, underP := range []bool{true, false} {
		delta = max(delta, compose(runs, underP, minDelta*tailShare, aim).delta(epsilon))
	}
	return min(delta*(1+deltaMargin), 1), nil
}

// plainGaussian reports whether the runs are all Gaussians without sampling,
// which add up to exactly one Gaussian, and returns its σ.
func plainGaussian(runs []run) (sigma float64, ok bool) {
	precision := 0.0
	for _, r := range runs {
		g, ok := r.step.(sampledGaussian)
		if !ok || g.q < 1 {
			return 0, false
		}
		precision += float64(r.times) / (g.sigma * g.sigma)
	}
	return 1 / math.Sqrt(precision), true
}
