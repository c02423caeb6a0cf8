package canary

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/attacks/spot"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
)

const (
	// risk is the chance that any part of a Bound exceeds the true ε.
	risk = 0.05

	// Each attempt on the rows makes a third as many guesses as the last. More
	// would come nearer the best number, but each takes a share of the risk.
	narrowing    = 3
	leastGuesses = 50
)

// A Bound says that some evidence is not (Epsilon, Delta)-differentially private.
// Canaries, Guesses, Right, Delta and a risk of 0.05/Attempts give Epsilon again
// in [dp.Audit.LowerBound].
type Bound struct {
	// Epsilon is a lower bound on ε at 95% confidence. 0 shows nothing.
	Epsilon float64 `json:"epsilon"`
	// Ceiling is the most that these canaries could have shown: Epsilon, had every coin been guessed.
	Ceiling float64 `json:"ceiling"`
	// Delta is the plan's, or 0 for evidence that comes from rr.
	Delta    float64 `json:"delta"`
	Canaries int     `json:"canaries"`
	Guesses  int     `json:"guesses"`
	Right    int     `json:"right"`
	// Evidence is what the guesses went by: "lists" or "rows".
	Evidence string `json:"evidence"`
	// Claimed is the ε that the plan allows this evidence, which under sgd with
	// lists is a share of the whole. It is nil where nothing is guaranteed.
	Claimed *float64 `json:"claimed"`
	// Attempts counts the sets of guesses, on all evidence, that share the risk.
	Attempts int `json:"attempts"`

	// Parts has the bound for each kind of evidence, of which this is the largest.
	// They hold all at once. A part has no Parts or Scores of its own.
	Parts  []Bound `json:"parts,omitempty"`
	Scores []Score `json:"-"`
}

// Refutes reports whether the lists or the rows leak more than the plan allows them.
func (b Bound) Refutes() bool {
	return b.Claimed != nil && b.Epsilon > *b.Claimed || slices.ContainsFunc(b.Parts, Bound.Refutes)
}

// A Score is the truth about one canary, beside the attacker's evidence.
type Score struct {
	Silo     string
	Included bool
	spot.Sighting
}

// A trial is the guesses on one kind of evidence. Each attempt scores the first few.
type trial struct {
	evidence string
	claim    *fed.Guarantee
	guesses  []spot.Guess
	attempts []int
}

// trials sees no coin, so nothing that it chooses can fit them by luck.
func trials(plan fed.Plan, sightings []spot.Sighting) []trial {
	ofEdges, ofRows := plan.Guarantees()
	rows := trial{"rows", ofRows, spot.ByRows(sightings), nil}
	for count := len(sightings); count >= leastGuesses; count /= narrowing {
		rows.attempts = append(rows.attempts, count)
	}
	if !plan.QA.NeedsNeighbours() {
		return []trial{rows}
	}
	lists := trial{"lists", ofEdges, spot.ByLists(sightings), []int{len(sightings)}}
	if ofEdges != nil {
		// Only at δ = 0, as here, may the number of guesses depend on the output.
		listed := slices.IndexFunc(lists.guesses, func(g spot.Guess) bool { return !g.In })
		lists.attempts = append(lists.attempts, max(listed, 0))
	}
	return []trial{lists, rows}
}

func judge(plan fed.Plan, scores []Score) (Bound, error) {
	sightings := make([]spot.Sighting, len(scores))
	for i, score := range scores {
		sightings[i] = score.Sighting
	}
	all, blank := trials(plan, sightings), Bound{Delta: plan.DP.Delta, Canaries: len(scores)}
	for _, t := range all {
		blank.Attempts += len(t.attempts)
	}
	parts := make([]Bound, len(all))
	for i, t := range all {
		var err error
		if parts[i], err = t.best(blank, scores); err != nil {
			return Bound{}, err
		}
	}
	whole := largest(parts)
	whole.Parts, whole.Scores = parts, scores
	return whole, nil
}

// best fills in b from the trial's most telling attempt.
func (t trial) best(b Bound, scores []Score) (_ Bound, err error) {
	if b.Evidence = t.evidence; t.claim != nil {
		b.Claimed, b.Delta = &t.claim.Epsilon, t.claim.Delta
	}
	var attempts []Bound
	for _, count := range t.attempts {
		b.Guesses, b.Right = count, 0
		for _, guess := range t.guesses[:count] {
			if guess.In == scores[guess.Canary].Included {
				b.Right++
			}
		}
		if b.Epsilon, err = b.shownBy(b.Right); err != nil {
			return Bound{}, err
		}
		attempts = append(attempts, b)
	}
	b = largest(attempts)
	perfect := b
	perfect.Guesses = b.Canaries
	b.Ceiling, err = perfect.shownBy(b.Canaries)
	return b, err
}

func (b Bound) shownBy(right int) (float64, error) {
	return dp.Audit{Canaries: b.Canaries, Guesses: b.Guesses, Right: right}.LowerBound(b.Delta, risk/float64(b.Attempts))
}

func largest(bounds []Bound) Bound {
	return slices.MaxFunc(bounds, func(a, b Bound) int { return cmp.Compare(a.Epsilon, b.Epsilon) })
}
