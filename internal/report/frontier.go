package report

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
)

// frontier is the opening figure of a study with guarantees: accuracy, and
// leakage beside it, with a line for each mechanism.
func (a *analysis) frontier() figure {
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
		add("Membership AUC", auc.best(genuine), a.level(pooled, "Chance", auc.chanceOfBest(genuine), look{color: grey, broad: true}))
		add("Edges exposed", exposed)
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
