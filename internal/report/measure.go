package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A measure is a number read off each run, NaN where the run has none.
type measure struct {
	key, label string // for programs, for people
	of         func(Cell) float64
}

var (
	testMRR   = accuracy("test_mrr", "Test MRR", test, func(a Accuracy) float64 { return a.MRR })
	testHits1 = accuracy("test_hits1", "Hits@1", test, func(a Accuracy) float64 { return a.Hits1 })
	devMRR    = accuracy("dev_mrr", "Dev MRR", dev, func(a Accuracy) float64 { return a.MRR })
	floor     = measure{"no_graph_mrr", "No-graph MRR", func(c Cell) float64 { return c.Floor }}
	exposed   = measure{"edges_exposed", "Edges in lists", func(c Cell) float64 { return c.EdgesExposed }}

	// measures are what the tables for programs hold.
	measures = []measure{
		testMRR, testHits1,
		accuracy("test_hits3", "Hits@3", test, func(a Accuracy) float64 { return a.Hits3 }),
		accuracy("test_hits5", "Hits@5", test, func(a Accuracy) float64 { return a.Hits5 }),
		accuracy("test_hits10", "Hits@10", test, func(a Accuracy) float64 { return a.Hits10 }),
		accuracy("test_coverage", "Coverage", test, func(a Accuracy) float64 { return a.Coverage }),
		devMRR, floor, exposed,
		auc.best(genuine), tpr1.best(genuine), tpr01.best(genuine),
		precision.best(genuine), precision.chanceOfBest(genuine), recall.best(genuine),
	}
)

func test(c Cell) Accuracy { return c.Test }
func dev(c Cell) Accuracy  { return c.Dev }

func accuracy(key, label string, set func(Cell) Accuracy, of func(Accuracy) float64) measure {
	return measure{key, label, func(c Cell) float64 {
		if set(c).Questions == 0 {
			return math.NaN()
		}
		return of(set(c))
	}}
}

// A score is one way to rate an attack. Higher is stronger.
type score struct {
	key, label string
	field      func(Attack) *float64
	chance     func(Attack) float64
}

var (
	auc       = score{"auc", "AUC", func(a Attack) *float64 { return a.AUC }, always(0.5)}
	tpr1      = score{"tpr_at_fpr_0_01", "TPR at 1% FPR", func(a Attack) *float64 { return a.TPR1 }, always(0.01)}
	tpr01     = score{"tpr_at_fpr_0_001", "TPR at 0.1% FPR", func(a Attack) *float64 { return a.TPR01 }, always(0.001)}
	precision = score{"precision", "Precision", func(a Attack) *float64 { return a.Precision }, func(a Attack) float64 { return a.Chance }}
	recall    = score{"recall", "Recall", func(a Attack) *float64 { return a.Recall }, always(math.NaN())}
	correct   = score{"accuracy", "Accuracy", func(a Attack) *float64 { return a.Accuracy }, func(a Attack) float64 { return a.Chance }}
)

func always(level float64) func(Attack) float64 { return func(Attack) float64 { return level } }

func (s score) of(a Attack) float64 {
	if value := s.field(a); value != nil {
		return *value
	}
	return math.NaN()
}

// A filter says which attacks count.
type filter func(Attack) bool

var genuine = control("")

func control(name string) filter { return func(a Attack) bool { return a.Control == name } }

func (f filter) on(silo string) filter { return func(a Attack) bool { return f(a) && a.Silo == silo } }

func (f filter) within(by breakdown, part string) filter {
	return func(a Attack) bool { return f(a) && by.of(a) == part }
}

// strongest returns the run's best attack by this score, or the zero Attack.
func (s score) strongest(c Cell, counts filter) (best Attack) {
	for _, a := range c.Attacks {
		if counts(a) && finite(s.of(a)) && (s.field(best) == nil || s.of(a) > s.of(best)) {
			best = a
		}
	}
	return best
}

func (s score) best(counts filter) measure {
	return measure{s.key, s.label, func(c Cell) float64 { return s.of(s.strongest(c, counts)) }}
}

func (s score) chanceOfBest(counts filter) measure {
	return measure{s.key + "_chance", "Chance", func(c Cell) float64 {
		if best := s.strongest(c, counts); s.field(best) != nil {
			return s.chance(best)
		}
		return math.NaN()
	}}
}

// An estimate is a measure's mean over the runs that have it.
type estimate struct {
	Mean     float64  `json:"mean"`
	Runs     int      `json:"runs"`
	Interval interval `json:"interval,omitzero"`
}

// An interval is a 95% Student t interval. It is not clipped to [0, 1].
type interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Over string  `json:"over"`
}

const overSeeds, overQuestions = "seeds", "questions"

// over estimates the measure from runs that differ only in their seed.
func (m measure) over(runs []Cell) estimate {
	values := slices.DeleteFunc(each(runs, m.of), func(v float64) bool { return !finite(v) })
	if len(values) == 0 {
		return estimate{Mean: math.NaN()}
	}
	e := estimate{Mean: values[0], Runs: len(values)}
	switch {
	case len(values) > 1 && slices.Min(values) == slices.Max(values):
		e.Interval = interval{e.Mean, e.Mean, overSeeds} // free of rounding error
	case len(values) > 1:
		e.Mean = stat.Mean(values, nil)
		e.Interval = around(e.Mean, values, overSeeds)
	case m.key == testMRR.key && len(runs) == 1 && len(runs[0].Ranks) > 1:
		e.Interval = around(e.Mean, each(runs[0].Ranks, reciprocal), overQuestions)
	}
	return e
}

func around(mean float64, sample []float64, over string) interval {
	n := float64(len(sample))
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	margin := t * stat.StdErr(stat.StdDev(sample, nil), n)
	return interval{mean - margin, mean + margin, over}
}

func reciprocal(rank int) float64 {
	if rank == 0 {
		return 0
	}
	return 1 / float64(rank)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
