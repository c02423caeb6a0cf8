package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	maxPanels = 12   // as many as fit on a printed page
	maxNamed  = 12   // points of the frontier in its legend
	leastRate = 1e-4 // where the ROC axes start, since a log axis has no zero
)

// tradeoff puts accuracy and leakage on the same axes, a panel for each facet.
// A study with guarantees has a figure of its own.
func (a *analysis) tradeoff() figure {
	if a.private() {
		return a.privateTradeoff()
	}
	f := a.figure(each(a.facets, func(f facet) Panel {
		return a.panel(a.flagged(f.title, slices.Concat(f.rows...)), "Accuracy, and leakage from the rows",
			a.level(f, "Edges in the neighbour lists", exposed, look{color: grey, broad: true}),
			a.line(f, "Test MRR", testMRR, plainLook(0)),
			a.level(f, "MRR with no graph", floor, plainLook(0)),
			a.line(f, "Membership AUC", auc.best(genuine), plainLook(1)),
			a.level(f, "AUC by chance", auc.chanceOfBest(genuine), plainLook(1)),
			a.line(f, "Membership TPR at 0.1% FPR", tpr01.best(genuine), plainLook(2)),
			a.level(f, "TPR by chance", tpr01.chanceOfBest(genuine), plainLook(2)),
			a.line(f, "Blind reconstruction precision", precision.best(genuine), plainLook(3)),
			a.level(f, "Precision by chance", precision.chanceOfBest(genuine), look{color: palette[3], dashes: dotted}),
		)
	}), a.intervalRemark())
	if !a.attacked() {
		f.remarks = append(f.remarks, "No attack was run on rows")
	}
	if len(a.facets) == 1 {
		f.size = largePanel
	}
	return f
}

// frontier sets each setting's dev accuracy against its worst leak.
func (a *analysis) frontier() figure {
	steps := Series{Name: "Frontier", Dashed: true, look: look{color: ink}}
	others := Series{Name: "Other settings", look: look{color: grey, marker: markers[0]}}
	var named []Series
	for _, s := range slices.SortedStableFunc(slices.Values(a.choice.Standings), func(p, q Standing) int { return cmp.Compare(p.leak(), q.leak()) }) {
		if s.DevMRR == nil || !worstLeak.certain(s.row) {
			continue
		}
		at, name := Point{X: s.leak(), Y: *s.DevMRR}, a.name(s)
		if s.OnFrontier {
			if n := len(steps.Points); n > 0 {
				steps.Points = append(steps.Points, Point{X: at.X, Y: steps.Points[n-1].Y})
			}
			steps.Points = append(steps.Points, at)
		}
		if a.isBest(s) {
			name += " (best within the limits)"
		}
		if a.isBest(s) || s.OnFrontier && len(named) < maxNamed {
			named = append(named, Series{Name: name, Points: []Point{at}, look: plainLook(len(named))})
		} else {
			others.Points = append(others.Points, at, Point{Y: math.NaN()}) // the gap keeps them unjoined
		}
	}
	if len(named) == 0 {
		return figure{}
	}
	f := a.figure([]Panel{{
		XLabel: "Worst leak of any target (0 is chance, 1 is everything)", YLabel: devMRR.label,
		Series: append(named, others, steps), shares: true, sharesX: true,
	}}, "Mean accuracy and worst leak over seeds")
	if slices.ContainsFunc(a.rows, func(r row) bool { return !worstLeak.certain(r) }) {
		f.remarks = append(f.remarks, "Settings whose worst leak is unknown are left out")
	}
	f.size = largePanel
	return f
}

// leakage sets each silo's strongest attack against the controls.
func (a *analysis) leakage() figure {
	var panels []Panel
	for _, f := range a.facets {
		if !slices.ContainsFunc(slices.Concat(f.rows...), Cell.attacked) {
			continue
		}
		for _, s := range []score{auc, tpr01, precision} {
			if !a.has(s.best(genuine)) {
				continue
			}
			var series []Series
			for i, silo := range a.silos() {
				series = append(series, a.line(f, silo, s.best(genuine.on(silo)), plainLook(i)))
			}
			panels = append(panels, a.panel(f.title, s.label, append(series,
				a.ceiling(f, s.best(genuine)),
				a.level(f, "Chance", s.chanceOfBest(genuine), look{color: grey, broad: true}),
				a.level(f, "Control: withheld triples", s.best(control("withheld")), look{color: ink}),
				a.level(f, "Control: rows of noise", s.best(control("noise")), look{color: ink, dashes: dotted}),
			)...))
		}
	}
	if _, most := a.seeds(); most == 1 {
		return a.figure(panels, "One seed")
	}
	return a.figure(panels, "95% intervals over seeds")
}

// curves draws a panel of ROC curves for each facet and silo. A mean of curves
// is no attack's curve, so each is from its row's first run.
func (a *analysis) curves() figure {
	diagonal := Series{Name: "Chance", Points: []Point{{X: leastRate, Y: leastRate}, {X: 1, Y: 1}}, Dashed: true, look: look{color: grey}}
	var panels []Panel
	for _, f := range a.facets {
		for _, silo := range a.silos() {
			p := Panel{
				Title: strings.TrimSuffix(silo+", "+f.title, ", "), XLabel: "False positive rate", YLabel: "True positive rate",
				LogY: true, logX: true,
			}
			for _, r := range f.rows {
				best := tpr01.strongest(r[0], func(a Attack) bool { return genuine.on(silo)(a) && len(a.ROC) > 0 })
				if len(best.ROC) > 0 {
					p.Series = append(p.Series, Series{
						Name:   a.stopName(r[0], "Strongest attack"),
						Points: onLogAxes(best.ROC),
						look:   look{color: shade(a.stop(r[0]), len(a.stops))},
					})
				}
			}
			if len(p.Series) > 0 {
				p.Series = append(p.Series, diagonal)
				panels = append(panels, p)
			}
		}
	}
	return a.figure(panels, "One seed for each curve")
}

// onLogAxes starts a curve at leastRate, with the best TPR reached by then.
func onLogAxes(roc [][2]float64) []Point {
	points := []Point{{X: leastRate, Y: leastRate}}
	for _, at := range roc {
		if fpr, tpr := at[0], max(at[1], leastRate); fpr > leastRate {
			points = append(points, Point{X: fpr, Y: tpr})
		} else {
			points[0].Y = max(points[0].Y, tpr)
		}
	}
	if len(roc) > 0 && roc[0][0] > leastRate { // there were too few false cases to measure that far
		return points[1:]
	}
	return points
}

func (a *analysis) stopName(c Cell, otherwise string) string {
	if a.axis == "" {
		return otherwise
	}
	return c.describe(a.axis)
}

func (a *analysis) intervalRemark() string {
	switch fewest, most := a.seeds(); {
	case most == 1:
		return "One seed; MRR with its 95% interval over questions"
	case fewest == 1:
		return "95% intervals over seeds, or over questions for a single seed's MRR"
	}
	return "95% intervals over seeds"
}

// figure arranges panels, with remarks that stay with it when it is copied.
func (a *analysis) figure(panels []Panel, remark string) figure {
	f := figure{panels: panels[:min(len(panels), maxPanels)], size: smallPanel, columns: 3}
	if len(panels) == 4 {
		f.columns = 2
	}
	f.remarks = append(each(a.labels(), func(l label) string { return l.Name }), remark)
	if a.private() {
		f.remarks = append(f.remarks, "ε is per triple, under the report's assumptions")
	}
	if a.partlyAttacked() {
		f.remarks = append(f.remarks, "Some runs had no attack on rows")
	}
	if len(panels) > maxPanels {
		f.remarks = append(f.remarks, fmt.Sprintf("The first %d of %d panels; the tables have every row", maxPanels, len(panels)))
	}
	return f
}

// panel plots shares against the axis: as lines if it is numeric, or as bars.
func (a *analysis) panel(title, yLabel string, series ...Series) Panel {
	p := Panel{Title: title, XLabel: a.axis, YLabel: yLabel, Series: series, shares: true}
	if a.axis == sigma {
		p.XLabel = "Perturbation σ"
	} else if a.againstEpsilon() {
		p.XLabel = "ε per triple"
	}
	if a.numeric {
		xs := slices.DeleteFunc(each(a.rows, a.x), math.IsNaN)
		p.logX = slices.Min(xs) > 0 && slices.Max(xs) >= 100*slices.Min(xs)
		p.fromZero = a.againstEpsilon() && !p.logX
		return p
	}
	p.Categories = make([]string, len(a.stops))
	for _, cells := range group(a.Cells, a.stop) {
		p.Categories[a.stop(cells[0])] = a.flagged(cmp.Or(cells[0].value(a.axis), "–"), cells)
	}
	return p
}

// flagged marks the name of cells that alone were not attacked, lest their
// missing bars or lines be read as zeros.
func (a *analysis) flagged(name string, cells []Cell) string {
	if a.attacked() && !slices.ContainsFunc(cells, Cell.attacked) {
		return name + " (no attack on rows)"
	}
	return name
}

// line follows a measure along the axis.
func (a *analysis) line(f facet, name string, m measure, l look) Series {
	s := Series{Name: name, look: l}
	for _, r := range f.rows {
		e := m.over(r)
		s.Points = append(s.Points, Point{a.x(r), e.Mean, e.Interval.Low, e.Interval.High})
	}
	return s
}

// level is a line for comparison.
func (a *analysis) level(f facet, name string, m measure, l look) Series {
	s := a.line(f, name, m, l)
	s.Dashed = true
	return s
}
