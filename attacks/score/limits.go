package score

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Limits say how much leakage is acceptable. A nil limit is not judged.
type Limits struct {
	AUC          *float64 `json:"max_auc,omitempty"`
	TPR          *float64 `json:"max_tpr,omitempty"` // at an FPR of 0.1%
	EdgesExposed *float64 `json:"max_edges_exposed,omitempty"`
	Epsilon      *float64 `json:"max_epsilon,omitempty"`
}

// Validate names every limit that is out of range.
func (l Limits) Validate() error {
	inRange := func(name string, limit *float64, least, most float64) error {
		if limit == nil {
			return nil
		}
		return input.Range(name, *limit, least, most)
	}
	return errors.Join(inRange("max-auc", l.AUC, 0.5, 1), inRange("max-tpr", l.TPR, 0, 1),
		inRange("max-edges-exposed", l.EdgesExposed, 0, 1), inRange("max-epsilon", l.Epsilon, 0, 1e6))
}

// A Front is one way in which one silo's triples can leak.
type Front struct {
	Target    string `json:"target"`
	Adversary string `json:"adversary"`
	Silo      string `json:"silo"`
}

// Front returns the front that r measures.
func (r Result) Front() Front { return Front{r.Target, r.Adversary, r.Silo} }

// Of returns the results that measure the front.
func (f Front) Of(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Front() != f })
}

func (f Front) String() string {
	return fmt.Sprintf("silo %s (target %s, adversary %s)", f.Silo, f.Target, f.Adversary)
}

// Breaches says, a sentence each, how a run fails the limits. Each limit is held
// against the upper end of an interval, on every one of the fronts that the run
// has, and a front that was not measured fails. Epsilon is the run's guarantee, if any.
func (l Limits) Breaches(fronts []Front, results []Result, epsilon *float64) (breaches []string) {
	fail := func(format string, args ...any) { breaches = append(breaches, fmt.Sprintf(format, args...)) }
	if len(fronts) == 0 && l != (Limits{}) {
		fail("Nothing was measured.")
	}
	for _, judged := range []struct {
		Measure
		limit *float64
	}{{AUC, l.AUC}, {TPR, l.TPR}, {EdgesExposed, l.EdgesExposed}} {
		if judged.limit == nil {
			continue
		}
		for _, front := range fronts {
			if fault := judged.fault(front.Of(results), *judged.limit); fault != "" {
				fail("On %s, the %s %s.", front, judged.Name, fault)
			}
		}
	}
	switch {
	case l.Epsilon == nil:
	case epsilon == nil:
		fail("The run has no ε; the limit is %v.", *l.Epsilon)
	case *epsilon > *l.Epsilon:
		fail("The run's ε is %v; the limit is %v.", *epsilon, *l.Epsilon)
	}
	return breaches
}

// fault says how the results of one front fail a limit; "" if they pass.
func (m Measure) fault(results []Result, limit float64) string {
	worst := m.Worst(results)
	if worst == nil {
		return "was not measured"
	}
	if _, interval := m.Of(*worst); interval[1] > limit {
		return fmt.Sprintf("may be as high as %.4g, by the attack %s; the limit is %v", interval[1], worst.Attack, limit)
	}
	// Small relations have wide intervals, so it takes a lower end to fail one.
	if r, part := m.WorstRelation(results); r != nil && part.Interval[0] > limit {
		return fmt.Sprintf("is at least %.4g for the relation %s, by the attack %s; the limit is %v", part.Interval[0], part.Relation, r.Attack, limit)
	}
	for _, r := range results {
		if figure, _ := m.Of(r); figure == nil && r.Question == m.question && !r.Control {
			return "was not measured for the attack " + r.Attack
		}
	}
	return m.Doubt(results)
}
