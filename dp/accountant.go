package dp

import (
	"errors"
	"math"

	"github.com/fedpriv/fedpriv/internal/input"
)

// The ranges over which the accountants' arithmetic is tested.
const (
	minEpsilon, maxEpsilon = 1e-4, 1e4
	minDelta, maxDelta     = 1e-30, 0.5
	minNoise, maxNoise     = 1e-2, 1e6
	minSampleRate          = 1e-9
	maxSteps               = 100_000_000
)

func checkEpsilon(epsilon float64) error {
	return input.Range("epsilon", epsilon, minEpsilon, maxEpsilon)
}

func checkDelta(delta float64) error {
	return input.Range("delta", delta, minDelta, maxDelta)
}

func checkNoise(noise float64) error {
	return input.Range("noise-multiplier", noise, minNoise, maxNoise)
}

// An Accountant adds up what several releases give away. Use [PLD] unless you
// are comparing with a figure from [RDP].
type Accountant interface {
	// Epsilon returns an ε for which the events together are (ε, δ)-differentially
	// private when one record is added or removed. An event may use the results
	// of earlier ones, but the events' settings must be fixed in advance.
	// δ may be 0 if every event is [Pure].
	Epsilon(delta float64, events ...Event) (float64, error)
}

// Calibrate returns a noise multiplier at which a finds that the [Gaussian] with
// this sample rate and number of steps spends at most ε. It is within 0.01% of
// the least such multiplier, or of 0.01 if less would do.
func Calibrate(a Accountant, epsilon, delta, sampleRate float64, steps int) (noiseMultiplier float64, err error) {
	_, err = Gaussian{1, sampleRate, steps}.run()
	if err = errors.Join(checkEpsilon(epsilon), checkDelta(delta), err); err != nil {
		return 0, err
	}
	var failure error
	noiseMultiplier, err = leastNoise(epsilon, delta, 1e-4, func(noise float64) bool {
		if failure != nil {
			return false
		}
		var spent float64
		spent, failure = a.Epsilon(delta, Gaussian{noise, sampleRate, steps})
		return spent <= epsilon
	})
	if failure != nil {
		return 0, failure
	}
	return noiseMultiplier, err
}

func leastNoise(epsilon, delta, tolerance float64, enough func(noise float64) bool) (float64, error) {
	noise, found := leastThat(enough, minNoise, maxNoise, tolerance)
	if !found {
		return 0, input.Errorf("no noise multiplier up to %v gives epsilon %v at delta %v; raise either, or take fewer steps", maxNoise, epsilon, delta)
	}
	return noise, nil
}

// account does what the accountants share. It checks the question, and caps
// bound's answer by the plain sum of the ε, which is finite if all are pure.
func account(delta float64, events []Event, bound func(runs []run) float64) (float64, error) {
	runs, err := gather(events)
	if err != nil {
		return 0, err
	}
	sum := pureSum(runs)
	if delta == 0 && !math.IsInf(sum, 1) {
		return sum, nil
	}
	if err := checkDelta(delta); err != nil || len(runs) == 0 {
		return 0, err
	}
	return min(max(bound(runs), 0), sum), nil
}

func pureSum(runs []run) (epsilon float64) {
	for _, r := range runs {
		epsilon += float64(r.times) * r.pureEpsilon()
	}
	return epsilon
}
