package dp

import (
	"errors"
	"math"

	"github.com/fedpriv/fedpriv/internal/input"
)

// RDP accounts by Rényi divergences, at the best order up to 10,000. It is what
// most papers on DP-SGD report, and gives a larger ε than [PLD].
var RDP RDPAccountant

// RDPAccountant is the type of [RDP].
type RDPAccountant struct{}

const minOrder, maxOrder = 1.001, 1e4

// Epsilon implements [Accountant].
func (RDPAccountant) Epsilon(delta float64, events ...Event) (float64, error) {
	return account(delta, events, func(runs []run) float64 {
		_, epsilon := minimise(func(lambda float64) float64 {
			return epsilonFromMoment(lambda, lambda*divergence(runs, lambda+1), delta)
		}, minOrder-1, maxOrder-1, 1e-4)
		return epsilon
	})
}

// Divergence returns the ε for which the events together are (order, ε)-Rényi
// differentially private.
func (RDPAccountant) Divergence(order float64, events ...Event) (float64, error) {
	runs, err := gather(events)
	if err = errors.Join(input.Range("order", order, minOrder, maxOrder), err); err != nil {
		return 0, err
	}
	return divergence(runs, order), nil
}

func divergence(runs []run, order float64) (sum float64) {
	for _, r := range runs {
		sum += float64(r.times) * r.renyi(order)
	}
	return sum
}

// logDeltaFromMoment bounds log δ(ε), given moment = log E[exp(λ·loss)]
// (Canonne, Kamath and Steinke 2020, proposition 12).
func logDeltaFromMoment(lambda, moment, epsilon float64) float64 {
	return moment - lambda*(epsilon+math.Log1p(1/lambda)) - math.Log1p(lambda)
}

// epsilonFromMoment solves the same bound for ε.
func epsilonFromMoment(lambda, moment, delta float64) float64 {
	return (logDeltaFromMoment(lambda, moment, 0) - math.Log(delta)) / lambda
}
