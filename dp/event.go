package dp

import (
	"errors"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
)

// An Event is a release that an [Accountant] can count: a [Gaussian] or a [Pure].
type Event interface {
	run() (run, error)
}

// Gaussian is the event of DP-SGD. In each step, every record joins the batch
// independently (Poisson sampling), and the batch's sum gets Gaussian noise.
// Shuffled batches of a fixed size are not this event.
type Gaussian struct {
	NoiseMultiplier float64 // the noise's σ over the most that one record adds to the sum, in L2 norm
	SampleRate      float64 // a record's chance of joining a batch; 1 for no sampling
	Steps           int
}

func (g Gaussian) run() (run, error) {
	return run{sampledGaussian{g.NoiseMultiplier, g.SampleRate}, g.Steps}, errors.Join(
		checkNoise(g.NoiseMultiplier),
		input.Range("sample-rate", g.SampleRate, minSampleRate, 1),
		input.Range("steps", g.Steps, 1, maxSteps),
	)
}

// Pure is any release that is ε-differentially private with δ = 0.
type Pure struct {
	Epsilon float64
}

func (p Pure) run() (run, error) {
	return run{coinFlip{p.Epsilon}, 1}, checkEpsilon(p.Epsilon)
}

// A run is a step, repeated.
type run struct {
	step
	times int
}

// gather checks the events and joins those that repeat the same step.
func gather(events []Event) ([]run, error) {
	var runs []run
	total := 0
	for i, event := range events {
		if event == nil {
			return nil, input.Errorf("event %d is nil; pass a Gaussian or a Pure", i)
		}
		next, err := event.run()
		if err != nil {
			return nil, err
		}
		total += next.times
		if err := input.Range("the events' total of steps", total, 1, maxSteps); err != nil {
			return nil, err
		}
		if same := slices.IndexFunc(runs, func(r run) bool { return r.step == next.step }); same >= 0 {
			runs[same].times += next.times
		} else {
			runs = append(runs, next)
		}
	}
	return runs, nil
}

// A step is one release at its worst: a pair of output distributions, P with the
// record and Q without it. An output's privacy loss is log(P/Q).
type step interface {
	// pureEpsilon is the largest loss.
	pureEpsilon() float64
	// renyi bounds the Rényi divergence between P and Q, both ways round.
	renyi(order float64) float64
	// lossRange leaves out at most tail on each side, of P or else of Q.
	lossRange(tail float64, underP bool) (lo, hi float64)
	// between returns log P and log(P/Q) of the outputs whose loss is in (lo, hi].
	between(lo, hi float64) (logP, loss float64)
}

// coinFlip is randomised response on one bit, of which every ε-differentially
// private release is a post-processing (Kairouz, Oh and Viswanath 2015).
type coinFlip struct{ epsilon float64 }

func (c coinFlip) pureEpsilon() float64 { return c.epsilon }

func (c coinFlip) renyi(order float64) float64 {
	moment := logAdd(order*c.epsilon, (1-order)*c.epsilon) - logAdd(0, c.epsilon)
	return (moment + 8*roundoff*(1+order*c.epsilon)) / (order - 1)
}

func (c coinFlip) lossRange(float64, bool) (lo, hi float64) { return -c.epsilon, c.epsilon }

func (c coinFlip) between(lo, hi float64) (logP, loss float64) {
	logP, logQ := math.Inf(-1), math.Inf(-1)
	for _, l := range []float64{-c.epsilon, c.epsilon} {
		if lo < l && l <= hi {
			logP, logQ = logAdd(logP, -logAdd(0, -l)), logAdd(logQ, -logAdd(0, l))
		}
	}
	return logP, logP - logQ
}
