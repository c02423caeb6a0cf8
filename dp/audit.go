package dp

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fedpriv/fedpriv/internal/input"
)

// An Audit is the outcome of the game in "Privacy Auditing with One (1) Training
// Run" (Steinke, Nasr and Jagielski, 2023). Each canary record is added to the
// input on a fair coin of its own, the mechanism runs once, and an attacker who
// sees only its output guesses some of the coins.
type Audit struct {
	Canaries int
	// Guesses must be fixed before the run, unless δ is 0, when it may depend on
	// the output. To try several numbers or attackers, divide the risk among them.
	Guesses int
	Right   int
}

// LowerBound returns an ε such that the mechanism is not (ε, δ)-differentially
// private, or 0 if the guesses show nothing. The chance that it exceeds the
// mechanism's true ε at that δ is at most risk.
func (a Audit) LowerBound(delta, risk float64) (float64, error) {
	if err := errors.Join(
		input.Range("the number of canaries", a.Canaries, 0, math.MaxInt32),
		input.Range("the number of guesses", a.Guesses, 0, a.Canaries),
		input.Range("the number of right guesses", a.Right, 0, a.Guesses),
		input.Range("delta", delta, 0, 1),
		input.Range("the risk of a false bound", risk, 1e-12, 0.5),
	); err != nil {
		return 0, err
	}
	// Only an ε that was seen to be refuted is returned. No number of guesses refutes 32.
	refuted, standing := 0.0, 32.0
	for standing-refuted > 1e-7 {
		if epsilon := (refuted + standing) / 2; a.chance(epsilon, delta) < risk {
			refuted = epsilon
		} else {
			standing = epsilon
		}
	}
	return refuted, nil
}

// chance bounds the probability of so few mistakes against any (ε, δ)-private
// mechanism. It is the paper's p-value.
//
// At δ = 0 no attacker beats one who errs on each guess with chance 1/(1+e^ε).
// A δ spares it 2δ mistakes a canary on average, and these count for most when
// they all come at once, in whatever number buys the most probability apiece.
func (a Audit) chance(epsilon, delta float64) float64 {
	mistakes := distuv.Binomial{N: float64(a.Guesses), P: 1 / (1 + math.Exp(epsilon))}
	// By Bernstein's inequality, less than 10⁻³⁰ lies further from the mean.
	reach := 12*mistakes.StdDev() + 50
	least, most := max(0, int(mistakes.Mean()-reach)), min(a.Guesses, int(mistakes.Mean()+reach))

	var asFew, bought, apiece float64
	for count := least; count <= most; count++ {
		mass := mistakes.Prob(float64(count))
		if spared := count - (a.Guesses - a.Right); spared > 0 {
			bought += mass
			apiece = max(apiece, bought/float64(spared))
		} else {
			asFew += mass
		}
	}
	return asFew + 2*delta*float64(a.Canaries)*apiece
}
