package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A table is laid out for people: on the page, in LaTeX or on a terminal.
type table struct {
	Groups []span // headings over the headings, if any
	Head   []entry
	Body   [][]entry
}

type span struct {
	Text, Chance string
	Columns      int
}

type entry struct {
	Text, Margin string
	Number       bool // it is in a column of numbers
	Aside        bool // it is there only for comparison
	Marked       bool // it stands out
}

func (e entry) String() string {
	if e.Margin == "" {
		return e.Text
	}
	return e.Text + " " + e.Margin
}

func word(text string) entry { return entry{Text: text} }

// decimal gives three places, or as many as it takes not to round a leak to zero.
func decimal(v float64) string {
	places := placesFor(v)
	text := strconv.FormatFloat(v, 'f', places, 64)
	if places > 3 {
		return strings.TrimSuffix(text, "0") // 0.000096 is 0.0001, not 0.00010
	}
	return text
}

func placesFor(v float64) int {
	if v > 0 && v < 0.0005 {
		return min(int(math.Ceil(-math.Log10(v))), 12)
	}
	return 3
}

// extent gives the least and the greatest value, or one if they read the same.
// It is empty if none is a number.
func extent(values []float64) string {
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) == 0 {
		return ""
	}
	return strings.Join(slices.Compact([]string{decimal(slices.Min(values)), decimal(slices.Max(values))}), " to ")
}

// entry formats the measure's estimate for a row.
func (m measure) entry(r row) entry {
	e := m.over(r)
	if e.Runs == 0 {
		return entry{Text: "–", Number: true}
	}
	result := entry{Text: decimal(e.Mean), Number: true}
	if e.Interval.High > e.Interval.Low {
		// Rounded up, so that no interval looks narrower than it is.
		scale := math.Pow10(placesFor(e.Mean))
		result.Margin = "± " + decimal(math.Ceil((e.Interval.High-e.Mean)*scale)/scale)
		if e.Interval.Over == overQuestions {
			result.Margin += "†"
		}
	}
	if e.Runs < len(r) {
		result.Text += fmt.Sprintf(" (%d of %d)", e.Runs, len(r))
	}
	return result
}

func (a *analysis) keyHead() []entry { return each(each(a.keys(), symbol), word) }

func (a *analysis) keyEntries(r row) []entry {
	return each(r[0].values(a.keys()), func(value string) entry { return word(cmp.Or(value, "–")) })
}

// seeds returns the fewest and the most runs in a row.
func (a *analysis) seeds() (fewest, most int) {
	counts := each(a.rows, func(r row) int { return len(r) })
	return slices.Min(counts), slices.Max(counts)
}

// addColumn adds a column of figures, which has an entry for each of the table's rows.
func (t *table) addColumn(label string, entries []entry) {
	t.Head = append(t.Head, entry{Text: label, Number: true})
	for i, e := range entries {
		t.Body[i] = append(t.Body[i], e)
	}
}

// settingsTable starts a table with a row for each setting, and its ε if any has one.
func (a *analysis) settingsTable() table {
	t := table{Head: a.keyHead(), Body: each(a.rows, a.keyEntries)}
	if a.private() {
		t.addColumn("ε", each(a.rows, func(r row) entry { return bound(r.guarantee().Epsilon) }))
	}
	return t
}

// mainTable has the accuracy, and the strongest attack on the rows of the worst silo.
func (a *analysis) mainTable() table {
	t := a.settingsTable()
	column := func(label string, of func(row) entry) { t.addColumn(label, each(a.rows, of)) }
	if a.private() {
		column("δ", func(r row) entry { return bound(r.guarantee().Delta) })
	}
	if fewest, most := a.seeds(); fewest != most {
		column("Seeds", func(r row) entry { return entry{Text: strconv.Itoa(len(r)), Number: true} })
	}
	fromRows := func(s score) measure {
		m := s.best(genuine)
		m.label += " (rows)"
		return m
	}
	for _, m := range []measure{testMRR, testHits1, floor, fromRows(auc), fromRows(tpr01), fromRows(precision), exposed} {
		if a.has(m) {
			column(m.label, m.entry)
		}
	}
	return t
}

// frontierTable has the accuracy that settings are chosen on, and the worst leak of any target.
func (a *analysis) frontierTable() table {
	t := a.settingsTable()
	t.addColumn(devMRR.label, each(a.rows, devMRR.entry))
	for _, g := range gauges {
		if len(g.leaks(a.Cells)) > 0 {
			t.addColumn(g.label, each(a.rows, g.entry))
		}
	}
	t.addColumn("Frontier", each(a.choice.Standings, func(s Standing) entry { return yesOrNo(s.OnFrontier) }))
	if len(a.Limits) > 0 {
		t.addColumn("Within limits", each(a.choice.Standings, func(s Standing) entry {
			if a.isBest(s) {
				return entry{Text: "best", Number: true, Marked: true}
			}
			return yesOrNo(*s.WithinLimits)
		}))
	}
	return t
}

func yesOrNo(yes bool) entry {
	if yes {
		return entry{Text: "yes", Number: true, Marked: true}
	}
	return entry{Text: "no", Number: true, Aside: true}
}

// entry formats the gauge's worst figure for a row.
func (g gauge) entry(r row) entry {
	e := bound(g.worst(r))
	if len(g.leaks(r)) > 0 && !g.certain(r) {
		e.Text += "‡"
	}
	return e
}

// A breakdown is a way to divide a silo's attacks.
type breakdown struct {
	head string
	of   func(Attack) string
}

var (
	byKnowledge = breakdown{"Knowledge", func(a Attack) string { return a.Knowledge }}
	byAttack    = breakdown{"Name", func(a Attack) string { return a.Attack }}
)

// siloTable has, for each part of the breakdown, the strongest attack on the silo
// beside the strongest of each control. Rows with no such attack are left out.
func (a *analysis) siloTable(silo string, by breakdown) table {
	scores := slices.DeleteFunc([]score{auc, tpr1, tpr01, precision}, func(s score) bool {
		return !a.has(s.best(genuine.on(silo)))
	})
	t := table{Head: append(a.keyHead(), word(by.head))}
	t.Groups = []span{{Columns: len(t.Head)}}
	for _, s := range scores {
		t.Groups = append(t.Groups, span{s.label, a.chanceOn(silo, s), 3})
		t.Head = append(t.Head, entry{Text: "Attack", Number: true})
		for _, label := range []string{"Withheld", "Noise"} {
			t.Head = append(t.Head, entry{Text: label, Number: true, Aside: true})
		}
	}
	for _, part := range distinct(a.attacksOn(silo), by.of) {
		among := func(name string) filter { return control(name).on(silo).within(by, part) }
		for _, r := range a.rows {
			if !slices.ContainsFunc(r, func(c Cell) bool { return slices.ContainsFunc(c.Attacks, among("")) }) {
				continue
			}
			entries := append(a.keyEntries(r), word(part))
			for _, s := range scores {
				entries = append(entries, s.best(among("")).entry(r))
				for _, m := range []measure{s.best(among("withheld")), s.best(among("noise"))} {
					entries = append(entries, entry{Text: m.entry(r).Text, Number: true, Aside: true})
				}
			}
			t.Body = append(t.Body, entries)
		}
	}
	return t
}

// chanceOn gives the chance levels of the silo's attacks that have this score.
func (a *analysis) chanceOn(silo string, s score) string {
	scored := slices.DeleteFunc(a.attacksOn(silo), func(attack Attack) bool { return s.field(attack) == nil })
	return extent(each(scored, s.chance))
}

func (a *analysis) attacksOn(silo string) []Attack {
	return slices.DeleteFunc(a.attacks(), func(attack Attack) bool { return !genuine.on(silo)(attack) })
}
