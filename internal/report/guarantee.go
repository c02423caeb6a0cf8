package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"

	"github.com/fedpriv/fedpriv/internal/input"
)

// The settings that ask for a guarantee. Only Cell.Guarantee says that there is one.
const mechanism, epsilon, delta = "dp", "epsilon", "delta"

func (c Cell) guaranteed() bool { return c.Guarantee != nil }

// isCeiling reports whether the run asked for no guarantee.
func (c Cell) isCeiling() bool {
	return !c.guaranteed() && slices.Contains(c.Settings, Setting{mechanism, "none"}) && slices.Contains(c.Settings, Setting{epsilon, "0"})
}

// private reports whether any run has a guarantee.
func (a *analysis) private() bool { return slices.ContainsFunc(a.Cells, Cell.guaranteed) }

// guarantee returns the ε and δ that hold for every run of the row, or NaNs.
func (r row) guarantee() (g Guarantee) {
	for _, c := range r {
		if !c.guaranteed() {
			return Guarantee{math.NaN(), math.NaN()}
		}
		g = Guarantee{max(g.Epsilon, c.Guarantee.Epsilon), max(g.Delta, c.Guarantee.Delta)}
	}
	return g
}

func (r row) unguaranteed() bool { return !finite(r.guarantee().Epsilon) }

// checkGuarantees refuses numbers that promise nothing.
func checkGuarantees(runs []Cell) error {
	for _, c := range runs {
		if g := c.Guarantee; g != nil && (!finite(g.Epsilon+g.Delta) || g.Epsilon < 0 || g.Delta < 0 || g.Delta >= 1) {
			return input.Errorf("run %q claims ε = %v and δ = %v, which is no guarantee; leave it out", c.Run, g.Epsilon, g.Delta)
		}
	}
	return nil
}

// bound gives an upper bound, such as ε, to three figures, rounded up so as never to claim too much.
func bound(v float64) entry {
	if !finite(v) {
		return entry{Text: "–", Number: true}
	}
	shown := parse(strconv.FormatFloat(v, 'g', 3, 64))
	if shown < v {
		shown += math.Pow(10, math.Floor(math.Log10(v))-2)
	}
	return entry{Text: round(shown), Number: true}
}

// privateTradeoff is the opening figure of a study with guarantees: accuracy, and
// leakage beside it, with a line for each mechanism.
func (a *analysis) privateTradeoff() figure {
	mechanisms := distinct(a.facets, facet.mechanism)
	var panels []Panel
	for _, compared := range group(a.facets, func(f facet) string { return f.conditions }) {
		pooled := facet{ceiling: compared[0].ceiling}
		for _, f := range compared {
			pooled.rows = append(pooled.rows, f.rows...)
		}
		slices.SortStableFunc(pooled.rows, func(p, q row) int { return cmp.Compare(a.x(p), a.x(q)) })
		add := func(label string, m measure, levels ...Series) {
			var series []Series
			if pooled.has(m) {
				for _, f := range compared {
					series = append(series, a.line(f, f.mechanism(), m, plainLook(slices.Index(mechanisms, f.mechanism()))))
				}
				series = append(append(series, a.ceiling(pooled, m)), levels...)
			}
			panels = append(panels, a.panel(compared[0].conditions, label, series...))
		}
		add("Test MRR", testMRR, a.level(pooled, "No-graph floor", floor, look{color: ink, dashes: dotted}))
		add("Membership AUC (rows)", auc.best(genuine), a.level(pooled, "Chance", auc.chanceOfBest(genuine), look{color: grey, broad: true}))
		add(exposed.label, exposed)
	}
	return a.figure(panels, a.intervalRemark())
}

// mechanism names the facet's line.
func (f facet) mechanism() string {
	name := f.rows[0][0].value(mechanism)
	return cmp.Or(map[string]string{"rr": "Randomised response (rr)", "sgd": "DP-SGD (sgd)", "": "Private"}[name], name)
}

const ceilingName = "Non-private ceiling"

var ceilingLook = look{color: palette[4], dashes: []vg.Length{7, 2.5}}

// ceiling is a level across the facet, at what the measure is with no guarantee.
func (a *analysis) ceiling(f facet, m measure) Series {
	level := m.over(f.ceiling).Mean
	return Series{Name: ceilingName, Dashed: true, look: ceilingLook, Points: each(f.rows, func(r row) Point { return Point{X: a.x(r), Y: level} })}
}
