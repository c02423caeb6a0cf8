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

// A Measure is a figure of leakage that a limit can be set on.
type Measure struct {
	Name string
	// Of returns nil for a result that does not have the figure.
	Of func(Result) (*float64, *Interval)
}

// The measures. Controls have none of them.
var (
	AUC = measure("AUC", Membership, func(r Result) (*float64, *Interval) { return r.AUC, r.AUCInterval })
	TPR = measure("TPR at 0.1% FPR", Membership, func(r Result) (*float64, *Interval) { return r.TPR01, r.TPR01Interval })
	// EdgesExposed is the share of a silo's linked pairs that an attack names.
	EdgesExposed = measure("share of edges exposed", Pairs, func(r Result) (*float64, *Interval) { return r.Recall, r.RecallInterval })
	// TriplesNamed is the share that it names with their relation and direction.
	TriplesNamed = measure("share of triples named", Triples, func(r Result) (*float64, *Interval) { return r.Recall, r.RecallInterval })
)

func measure(name, question string, of func(Result) (*float64, *Interval)) Measure {
	return Measure{name, func(r Result) (*float64, *Interval) {
		if r.Control || r.Question != question {
			return nil, nil
		}
		return of(r)
	}}
}

// Strongest returns the result whose figure is highest; nil if none has the figure.
func (m Measure) Strongest(results []Result) *Result {
	return m.highest(results, func(figure float64, _ Interval) float64 { return figure })
}

// Worst is Strongest by the upper end of the interval, which is what a limit is held against.
func (m Measure) Worst(results []Result) *Result {
	return m.highest(results, func(_ float64, interval Interval) float64 { return interval[1] })
}

func (m Measure) highest(results []Result, height func(float64, Interval) float64) (highest *Result) {
	best := -1.0
	for i := range results {
		if figure, interval := m.Of(results[i]); figure != nil && height(*figure, *interval) > best {
			highest, best = &results[i], height(*figure, *interval)
		}
	}
	return highest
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
			worst := judged.Worst(front.Of(results))
			if worst == nil {
				fail("The %s was not measured on %s.", judged.Name, front)
			} else if _, interval := judged.Of(*worst); interval[1] > *judged.limit {
				fail("The %s may be as high as %.4g on %s, by the attack %s; the limit is %v.", judged.Name, interval[1], front, worst.Attack, *judged.limit)
			} else if worst.Sampled {
				fail("The %s was measured around a sample of the entities only on %s.", judged.Name, front)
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
