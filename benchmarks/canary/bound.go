package canary

import (
	"github.com/fedpriv/fedpriv/attacks/spot"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
)

const (
	// risk is the chance that a bound exceeds the true ε.
	risk = 0.05

	// Each attempt makes a third as many guesses as the last. More attempts
	// would come nearer the best number, but each takes a share of the risk.
	narrowing    = 3
	leastGuesses = 50
)

// A Bound says that a disclosure is not (Epsilon, Delta)-differentially private.
// Canaries, Guesses, Right, Delta and a risk of 0.05/Attempts give Epsilon again
// in [dp.Audit.LowerBound].
type Bound struct {
	// Epsilon is a lower bound on ε at 95% confidence. 0 shows nothing.
	Epsilon float64 `json:"epsilon"`
	// Ceiling is what Epsilon would be had all these guesses been right.
	Ceiling float64 `json:"ceiling"`
	// Delta is the plan's, or 0 under rr.
	Delta    float64 `json:"delta"`
	Canaries int     `json:"canaries"`
	Guesses  int     `json:"guesses"`
	Right    int     `json:"right"`
	// Evidence is what the guesses went by: "lists" or "rows".
	Evidence string `json:"evidence"`
	// Attempts counts the pairs of evidence and number of guesses that this is the best of.
	Attempts int `json:"attempts"`

	Scores []Score `json:"-"`
}

// A Score is the truth about one canary, beside the attacker's evidence.
type Score struct {
	Silo     string
	Included bool
	spot.Sighting
}

// judge returns the best bound of several attempts, all fixed by the plan and
// the number of canaries, with the risk divided among them.
func judge(plan fed.Plan, scores []Score) (Bound, error) {
	sightings := make([]spot.Sighting, len(scores))
	for i, score := range scores {
		sightings[i] = score.Sighting
	}
	var attempts []Bound
	for _, ranking := range spot.Rankings(plan) {
		guesses := ranking.Guess(sightings)
		for count := len(guesses); count >= leastGuesses; count /= narrowing {
			attempts = append(attempts, Bound{Evidence: ranking.Evidence, Guesses: count, Right: countRight(guesses[:count], scores)})
		}
	}
	delta := plan.DP.Delta
	if claimed := plan.Privacy().Delta; claimed != nil {
		delta = *claimed
	}
	bound := func(guesses, right int) (float64, error) {
		return dp.Audit{Canaries: len(scores), Guesses: guesses, Right: right}.LowerBound(delta, risk/float64(len(attempts)))
	}

	var err error
	best := attempts[0]
	for _, attempt := range attempts {
		if attempt.Epsilon, err = bound(attempt.Guesses, attempt.Right); err != nil {
			return Bound{}, err
		}
		if attempt.Epsilon > best.Epsilon {
			best = attempt
		}
	}
	best.Delta, best.Canaries, best.Attempts, best.Scores = delta, len(scores), len(attempts), scores
	best.Ceiling, err = bound(best.Guesses, best.Guesses)
	return best, err
}

func countRight(guesses []spot.Guess, scores []Score) (right int) {
	for _, guess := range guesses {
		if guess.In == scores[guess.Canary].Included {
			right++
		}
	}
	return right
}
