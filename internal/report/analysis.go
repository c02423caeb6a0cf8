package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fedpriv/fedpriv/internal/grouping"
	"github.com/fedpriv/fedpriv/internal/input"
)

const sigma = "sigma"

// An analysis is a study arranged by the settings that vary in it.
type analysis struct {
	Study
	fixed   []Setting
	varying []string
	axis    string   // the setting along the x axis, if any
	stops   []string // its values, in order
	numeric bool     // they are drawn as numbers, not as categories
	facets  []facet
	rows    []row  // all of them, drawn or not
	choice  Choice // with a standing for each row
}

// A row holds the runs that differ only in their seed.
type row []Cell

// A facet holds the rows that differ only in the setting along the x axis.
type facet struct {
	title      string
	conditions string // the title, less the mechanism
	rows       []row
	ceiling    row // empty unless the axis is ε and a ceiling was run
}

func (f facet) has(m measure) bool { return m.over(slices.Concat(f.rows...)).Runs > 0 }

func analyse(s Study) (*analysis, error) {
	if len(s.Cells) == 0 {
		return nil, input.Errorf("there is nothing to report; name at least one run")
	}
	if err := checkGuarantees(s.Cells); err != nil {
		return nil, err
	}
	a := &analysis{Study: s}
	a.Title = cmp.Or(s.Title, "Accuracy and leakage")
	a.sortSettings()
	a.pickAxis()
	a.arrange()
	for _, r := range a.rows {
		if err := checkSeeds(r); err != nil {
			return nil, err
		}
		if len(distinct(r, Cell.guaranteed)) > 1 {
			return nil, input.Errorf("of the runs with the settings of %q, only some have a guarantee; report on them apart", r[0].Run)
		}
	}
	a.choice = a.choose()
	return a, nil
}

// sortSettings tells the fixed settings from the varying.
func (a *analysis) sortSettings() {
	settings := slices.Concat(each(a.Cells, func(c Cell) []Setting { return c.Settings })...)
	for _, name := range distinct(settings, func(s Setting) string { return s.Name }) {
		if values := a.valuesOf(name); len(values) == 1 {
			a.fixed = append(a.fixed, Setting{name, values[0]})
		} else {
			a.varying = append(a.varying, name)
		}
	}
}

// pickAxis takes the dial, ε or σ, if it varies or nothing else does, and
// otherwise the setting with the most values.
func (a *analysis) pickAxis() {
	dial, candidates := sigma, a.varying
	if a.private() {
		dial, candidates = epsilon, without(a.varying, mechanism)
	}
	if len(candidates) > 0 && !slices.Contains(candidates, dial) {
		a.axis = slices.MaxFunc(candidates, func(p, q string) int { return len(a.valuesOf(p)) - len(a.valuesOf(q)) })
	} else if a.private() || !slices.Equal(a.valuesOf(dial), []string{""}) {
		a.axis = dial
	}
	a.stops = a.valuesOf(a.axis)
	a.numeric = a.againstEpsilon() || len(a.stops) > 1 && !slices.ContainsFunc(a.stops, func(v string) bool { return !finite(parse(v)) })
	if a.numeric {
		slices.SortStableFunc(a.stops, func(p, q string) int { return cmp.Compare(parse(p), parse(q)) })
	}
}

func (a *analysis) againstEpsilon() bool { return a.private() && a.axis == epsilon }

// arrange sorts the cells into rows and facets. A row with no guarantee has no
// place along ε, so there it is a ceiling or is left to the tables.
func (a *analysis) arrange() {
	others := without(a.varying, a.axis)
	conditions := without(others, mechanism)
	for _, compared := range groupBy(a.Cells, conditions) {
		ceiling := slices.DeleteFunc(slices.Clone(compared), func(c Cell) bool { return !a.againstEpsilon() || !c.isCeiling() })
		for _, cells := range groupBy(compared, others) {
			slices.SortStableFunc(cells, func(p, q Cell) int { return cmp.Compare(a.stop(p), a.stop(q)) })
			f := facet{title: cells[0].describe(others...), conditions: cells[0].describe(conditions...), ceiling: ceiling}
			for _, runs := range group(cells, a.stop) {
				a.rows = append(a.rows, runs)
				if !a.againstEpsilon() || !row(runs).unguaranteed() {
					f.rows = append(f.rows, runs)
				}
			}
			if len(f.rows) > 0 {
				a.facets = append(a.facets, f)
			}
		}
	}
}

// checkSeeds refuses a repeated run, which would narrow the intervals falsely.
func checkSeeds(runs []Cell) error {
	for _, same := range group(runs, func(c Cell) string { return c.Seed }) {
		if len(same) > 1 && same[0].Seed != "" {
			return input.Errorf("runs %q and %q have the same settings and the same seed, %q; leave one out",
				same[0].Run, same[1].Run, same[0].Seed)
		}
	}
	return nil
}

// stop returns the index of the cell's place on the axis.
func (a *analysis) stop(c Cell) int { return slices.Index(a.stops, c.value(a.axis)) }

// x returns the row's place along the axis. For ε it is what holds, not what was asked for.
func (a *analysis) x(r row) float64 {
	switch {
	case a.againstEpsilon():
		return r.guarantee().Epsilon
	case a.numeric:
		return parse(r[0].value(a.axis))
	}
	return float64(a.stop(r[0]))
}

func (a *analysis) valuesOf(name string) []string {
	return distinct(a.Cells, func(c Cell) string { return c.value(name) })
}

// keys returns the settings that head a table's rows.
func (a *analysis) keys() []string {
	if len(a.varying) == 0 && a.axis != "" {
		return []string{a.axis}
	}
	return a.varying
}

// attacks returns every cell's attacks, controls included.
func (a *analysis) attacks() []Attack {
	return slices.Concat(each(a.Cells, func(c Cell) []Attack { return c.Attacks })...)
}

func (c Cell) attacked() bool { return slices.ContainsFunc(c.Attacks, genuine) }

func (a *analysis) attacked() bool { return slices.ContainsFunc(a.Cells, Cell.attacked) }

func (a *analysis) partlyAttacked() bool { return len(distinct(a.Cells, Cell.attacked)) > 1 }

func (a *analysis) silos() []string {
	return distinct(a.attacks(), func(a Attack) string { return a.Silo })
}

// has reports whether any run has the measure.
func (a *analysis) has(m measure) bool { return m.over(a.Cells).Runs > 0 }

func (c Cell) seeded() bool { return c.Seed != "" }

func (c Cell) value(name string) string {
	if name == epsilon && c.isCeiling() {
		return "" // its 0 would read as perfect privacy
	}
	for _, s := range c.Settings {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}

func (c Cell) values(names []string) []string { return each(names, c.value) }

func (c Cell) describe(names ...string) string {
	return strings.Join(each(names, func(name string) string { return symbol(name) + " = " + c.value(name) }), ", ")
}

// symbol returns a setting's name as people write it.
func symbol(name string) string {
	return cmp.Or(map[string]string{sigma: "σ", epsilon: "target ε", delta: "target δ"}[name], name)
}

// parse returns a setting's value as a number, or NaN.
func parse(value string) float64 {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

// groupBy gathers the cells that agree in the named settings.
func groupBy(cells []Cell, names []string) [][]Cell {
	return group(cells, func(c Cell) string { return fmt.Sprintf("%q", c.values(names)) })
}

// group gathers the items that share a key, in order of first appearance.
func group[T any, K comparable](items []T, key func(T) K) [][]T {
	return each(grouping.Indices(items, key), func(same []int) []T {
		return each(same, func(i int) T { return items[i] })
	})
}

// distinct returns the items' keys, in order of first appearance.
func distinct[T any, K comparable](items []T, key func(T) K) []K {
	return each(group(items, key), func(same []T) K { return key(same[0]) })
}

// each returns f of every item.
func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
