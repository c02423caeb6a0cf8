package score

import "fmt"

// A Measure is a figure of leakage that a limit can be set on.
type Measure struct {
	Name string
	// Of returns nil for a result that does not have the figure.
	Of func(Result) (*float64, *Interval)

	question string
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
	}, question}
}

// Strongest returns the result whose figure is highest; nil if none has the figure.
func (m Measure) Strongest(results []Result) *Result {
	return m.highest(results, func(figure float64, _ Interval) float64 { return figure })
}

// Worst is Strongest by the upper end of the interval, which is what a limit is held against.
func (m Measure) Worst(results []Result) *Result {
	return m.highest(results, func(_ float64, interval Interval) float64 { return interval[1] })
}

// WorstRelation returns the relation whose figure is most surely high, and its result; nil if there is none.
func (m Measure) WorstRelation(results []Result) (of *Result, worst RelationResult) {
	for i, r := range results {
		if figure, _ := m.Of(r); figure == nil || m.Name == TPR.Name { // no relation has a TPR of its own
			continue
		}
		for _, part := range r.ByRelation {
			if of == nil || part.Interval[0] > worst.Interval[0] {
				of, worst = &results[i], part
			}
		}
	}
	return of, worst
}

// Doubt says why the true figure may lie above every interval in the results; "" if it has no cause to.
func (m Measure) Doubt(results []Result) string {
	for _, r := range results {
		switch figure, _ := m.Of(r); {
		case figure == nil:
		case r.Sampled && r.Attack != candidateSets:
			return fmt.Sprintf("was measured on a sample only, by the attack %s", r.Attack)
		case r.Diluted:
			return "is understated, since the edges that chains derive mislead the attacks and protect nothing"
		case r.manyUnmatched():
			return fmt.Sprintf("was not measured for %d of %d pairs, which no false pair matches", r.Unmatched, r.Unmatched+r.Members)
		}
	}
	return ""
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
