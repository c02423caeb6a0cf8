package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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
	numeric bool     // they are several, and all numbers
	facets  []facet
	rows    []row // of all facets
}

// A row holds the runs that differ only in their seed.
type row []Cell

// A facet holds the rows that differ only in the setting along the x axis.
type facet struct {
	title string
	rows  []row
}

func analyse(s Study) (*analysis, error) {
	if len(s.Cells) == 0 {
		return nil, input.Errorf("there is nothing to report; name at least one run")
	}
	a := &analysis{Study: s}
	a.Title = cmp.Or(s.Title, "Accuracy and leakage")
	a.sortSettings()
	others := slices.DeleteFunc(slices.Clone(a.varying), func(name string) bool { return name == a.axis })
	for _, cells := range group(s.Cells, func(c Cell) string { return fmt.Sprintf("%q", c.values(others)) }) {
		slices.SortStableFunc(cells, func(p, q Cell) int { return cmp.Compare(a.stop(p), a.stop(q)) })
		f := facet{title: cells[0].describe(others...)}
		for _, runs := range group(cells, a.stop) {
			if err := checkSeeds(runs); err != nil {
				return nil, err
			}
			f.rows = append(f.rows, runs)
		}
		a.facets, a.rows = append(a.facets, f), append(a.rows, f.rows...)
	}
	return a, nil
}

// sortSettings tells the fixed settings from the varying, and picks the axis:
// σ if it varies, and otherwise the setting with the most values.
func (a *analysis) sortSettings() {
	var settings []Setting
	for _, c := range a.Cells {
		settings = append(settings, c.Settings...)
	}
	a.stops = []string{""}
	for _, name := range distinct(settings, func(s Setting) string { return s.Name }) {
		values := distinct(a.Cells, func(c Cell) string { return c.value(name) })
		if len(values) == 1 {
			a.fixed = append(a.fixed, Setting{name, values[0]})
		} else {
			a.varying = append(a.varying, name)
		}
		sigmaVaries := slices.Contains(a.varying, sigma)
		if name == sigma && (sigmaVaries || a.axis == "") || !sigmaVaries && len(values) > len(a.stops) {
			a.axis, a.stops = name, values
		}
	}
	a.numeric = len(a.stops) > 1 && !slices.ContainsFunc(a.stops, func(v string) bool { return !finite(parse(v)) })
	if a.numeric {
		slices.SortStableFunc(a.stops, func(p, q string) int { return cmp.Compare(parse(p), parse(q)) })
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

func (a *analysis) attacked() bool { return slices.ContainsFunc(a.attacks(), genuine) }

func (a *analysis) silos() []string {
	return distinct(a.attacks(), func(a Attack) string { return a.Silo })
}

// has reports whether any run has the measure.
func (a *analysis) has(m measure) bool { return m.over(a.Cells).Runs > 0 }

func (c Cell) seeded() bool { return c.Seed != "" }

func (c Cell) value(name string) string {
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
	if name == sigma {
		return "σ"
	}
	return name
}

// parse returns a setting's value as a number, or NaN.
func parse(value string) float64 {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

// group gathers the items that share a key, in order of first appearance.
func group[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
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
