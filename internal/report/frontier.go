package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Choice weighs a study's settings by dev accuracy and the worst leak of any target.
type Choice struct {
	Standings []Standing `json:"standings"`
	// Best is the most accurate setting within the limits; nil if there is none, or no limit.
	Best *Standing `json:"best"`
	// Verdict, which is empty without limits, names Best or says why there is none.
	Verdict []string `json:"verdict"`
}

// A Standing is how one setting fares over all its seeds. A figure is nil if it was not measured.
type Standing struct {
	Settings map[string]string `json:"settings"` // those that vary
	Runs     []string          `json:"runs"`
	DevMRR   *float64          `json:"dev_mrr"`
	TestMRR  *float64          `json:"test_mrr"`
	// Worst holds the worst of each measure, and the worst leak by each route and by any.
	Worst map[string]*float64 `json:"worst"`
	// Measured is false if an attack that was not run, or not in full, could find more.
	Measured   bool `json:"fully_measured"`
	OnFrontier bool `json:"on_frontier"`
	// WithinLimits is nil without limits.
	WithinLimits *bool    `json:"within_limits"`
	Breaches     []string `json:"breaches"`

	row row
}

// Choose marks the study's frontier, and picks the best setting within its limits.
func Choose(s Study) (Choice, error) {
	a, err := analyse(s)
	if err != nil {
		return Choice{}, err
	}
	return a.choice, nil
}

// A gauge reads one figure off the leaks of a route, or of every route.
type gauge struct {
	key, label string
	route      Route
	of         func(Leak) float64
}

var (
	worstLeak = gauge{"leak", "Worst leak", "", Leak.size}
	worstTPR  = gauge{"tpr_at_fpr_0_001", "TPR at 0.1% FPR", "", func(l Leak) float64 { return l.TPR }}
	gauges    = []gauge{
		{"auc", "AUC", "", func(l Leak) float64 { return l.AUC }},
		worstTPR,
		{"edges_exposed", "Edges exposed", "", func(l Leak) float64 { return l.EdgesExposed }},
		{"leak_by_rows", "By rows", ByRows, Leak.size},
		{"leak_by_lists", "By lists", ByLists, Leak.size},
		{"leak_by_sums", "By sums", BySums, Leak.size},
		{"leak_to_silos", "To silos", ToSilos, Leak.size},
		worstLeak,
	}
)

// size puts the three figures on one scale, from 0 for chance to 1 for everything, and takes the largest.
func (l Leak) size() float64 { return highest([]float64{max(2*l.AUC-1, 0), l.TPR, l.EdgesExposed}) }

// partial reports whether the leak's size is in doubt. A missing TPR is let go,
// since no small silo has one, and there would then be no frontier at all.
func (l Leak) partial() bool { return l.Doubted || !finite(l.AUC+l.EdgesExposed) }

// highest leaves out NaNs, and returns one if there is nothing else.
func highest(values []float64) float64 {
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) == 0 {
		return math.NaN()
	}
	return slices.Max(values)
}

func (g gauge) leaks(r row) []Leak {
	all := slices.Concat(each(r, func(c Cell) []Leak { return c.Leaks })...)
	return slices.DeleteFunc(all, func(l Leak) bool { return g.route != "" && l.Route != g.route })
}

// worst is taken over seeds too, since a setting is only as safe as its worst run.
func (g gauge) worst(r row) float64 { return highest(each(g.leaks(r), g.of)) }

// certain reports whether the attacks that were not run could not raise the worst figure.
func (g gauge) certain(r row) bool {
	return g.worst(r) >= 1 || g.complete(r)
}

func (g gauge) complete(r row) bool {
	leaks := g.leaks(r)
	return len(leaks) > 0 && !slices.ContainsFunc(leaks, func(l Leak) bool { return l.partial() || !finite(g.of(l)) })
}

func (a *analysis) choose() Choice {
	c := Choice{Standings: each(a.rows, a.standing), Verdict: []string{}}
	placed := func(s Standing) bool { return s.DevMRR != nil && worstLeak.certain(s.row) }
	for i, s := range c.Standings {
		c.Standings[i].OnFrontier = placed(s) && !slices.ContainsFunc(c.Standings, func(other Standing) bool {
			return placed(other) && other.beats(s)
		})
	}
	if len(a.Limits) > 0 {
		c.Best, c.Verdict = a.best(c.Standings)
		c.Verdict = append(c.Verdict, a.Reservations...)
	}
	return c
}

func (a *analysis) standing(r row) Standing {
	s := Standing{
		Settings: map[string]string{}, Runs: each(r, func(c Cell) string { return c.Run }),
		DevMRR: ifFinite(devMRR.over(r).Mean), TestMRR: ifFinite(testMRR.over(r).Mean),
		Worst: map[string]*float64{}, Breaches: []string{}, row: r,
		Measured: worstTPR.complete(r),
	}
	for _, name := range a.keys() {
		s.Settings[name] = r[0].value(name)
	}
	for _, g := range gauges {
		s.Worst[g.key] = ifFinite(g.worst(r))
	}
	for _, c := range r {
		for _, breach := range c.Breaches {
			if len(r) > 1 && c.seeded() {
				breach = "Seed " + c.Seed + ": " + breach
			}
			s.Breaches = append(s.Breaches, breach)
		}
	}
	if len(a.Limits) > 0 {
		s.WithinLimits = new(len(s.Breaches) == 0)
	}
	return s
}

func ifFinite(v float64) *float64 {
	if !finite(v) {
		return nil
	}
	return &v
}

// leak counts what was never measured as everything.
func (s Standing) leak() float64 { return *cmp.Or(s.Worst[worstLeak.key], new(1.0)) }

// beats reports whether s is better in accuracy or in leakage, and worse in neither.
func (s Standing) beats(other Standing) bool {
	gain, saving := *s.DevMRR-*other.DevMRR, other.leak()-s.leak()
	return gain >= 0 && saving >= 0 && gain+saving > 0
}

// best never looks at the test questions, or the figure that it gives for them would be flattered.
func (a *analysis) best(standings []Standing) (*Standing, []string) {
	limits := "the limits (" + strings.Join(a.Limits, ", ") + ")"
	within := slices.DeleteFunc(slices.Clone(standings), func(s Standing) bool { return !*s.WithinLimits })
	if len(within) == 0 {
		return nil, append([]string{"No setting is within " + limits + "."}, a.nearest(standings)...)
	}
	passed := fmt.Sprintf("%d of %d", len(within), len(standings))
	if within = slices.DeleteFunc(within, func(s Standing) bool { return s.DevMRR == nil }); len(within) == 0 {
		return nil, []string{"No setting within " + limits + " has dev questions to be chosen on."}
	}
	best := slices.MaxFunc(within, func(p, q Standing) int {
		return cmp.Or(cmp.Compare(*p.DevMRR, *q.DevMRR), cmp.Compare(q.leak(), p.leak()))
	})
	test := testMRR.entry(best.row)
	if test.Margin != "" {
		test.Margin = strings.TrimSuffix(test.Margin, "†") + " (95%, over " + testMRR.over(best.row).Interval.Over + ")"
	}
	return &best, []string{
		fmt.Sprintf("The best setting within %s is %s, with a test MRR of %s.", limits, a.name(best), test),
		fmt.Sprintf("It has the highest dev MRR, %s, of the settings that pass (%s).", decimal(*best.DevMRR), passed),
		"A limit on what attacks find is no guarantee: a stronger attack may exceed it.",
	}
}

// nearest says why the setting with the fewest breaches in a run fails.
func (a *analysis) nearest(standings []Standing) []string {
	const shown = 3
	s := slices.MinFunc(standings, func(p, q Standing) int {
		return cmp.Or(cmp.Compare(len(p.Breaches)*len(q.row), len(q.Breaches)*len(p.row)), cmp.Compare(p.leak(), q.leak()))
	})
	reasons := append([]string{"The one with the fewest breaches is " + a.name(s) + "."}, s.Breaches[:min(len(s.Breaches), shown)]...)
	if more := len(s.Breaches) - shown; more > 0 {
		reasons = append(reasons, fmt.Sprintf("The page and the JSON list its other breaches (%d).", more))
	}
	return reasons
}

// name tells a setting from the others.
func (a *analysis) name(s Standing) string {
	keys := slices.DeleteFunc(slices.Clone(a.keys()), func(name string) bool { return s.Settings[name] == "" })
	return cmp.Or(s.row[0].describe(keys...), "the defaults")
}

// weighed reports whether there is a frontier or a verdict to show.
func (a *analysis) weighed() bool { return len(a.Limits) > 0 || finite(worstLeak.worst(a.Cells)) }

func (a *analysis) isBest(s Standing) bool {
	return a.choice.Best != nil && maps.Equal(a.choice.Best.Settings, s.Settings)
}
