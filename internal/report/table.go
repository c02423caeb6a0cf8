package report

import (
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
	places := 3
	if v > 0 && v < 0.0005 {
		places = min(int(math.Ceil(-math.Log10(v))), 12)
	}
	return strconv.FormatFloat(v, 'f', places, 64)
}

// extent gives the least and the greatest value, or one if they read the same.
func extent(values []float64) string {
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
		result.Margin = "± " + decimal(math.Ceil((e.Interval.High-e.Mean)*1000)/1000)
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

func (a *analysis) keyEntries(r row) []entry { return each(r[0].values(a.keys()), word) }

// seeds returns the fewest and the most runs in a row.
func (a *analysis) seeds() (fewest, most int) {
	counts := each(a.rows, func(r row) int { return len(r) })
	return slices.Min(counts), slices.Max(counts)
}

// mainTable has the accuracy and the strongest attack on the worst silo.
func (a *analysis) mainTable() table {
	t := table{Head: a.keyHead(), Body: each(a.rows, a.keyEntries)}
	column := func(label string, of func(row) entry) {
		t.Head = append(t.Head, entry{Text: label, Number: true})
		for i, r := range a.rows {
			t.Body[i] = append(t.Body[i], of(r))
		}
	}
	if fewest, most := a.seeds(); fewest != most {
		column("Seeds", func(r row) entry { return entry{Text: strconv.Itoa(len(r)), Number: true} })
	}
	for _, m := range []measure{testMRR, testHits1, floor, auc.best(genuine), tpr01.best(genuine), precision.best(genuine), exposed} {
		if a.has(m) {
			column(m.label, m.entry)
		}
	}
	return t
}

// siloTable has, for each kind of knowledge, the strongest attack on the silo
// beside the strongest of each control.
func (a *analysis) siloTable(silo string) table {
	scores := slices.DeleteFunc([]score{auc, tpr1, tpr01, precision}, func(s score) bool {
		return !a.has(s.best(genuine.on(silo)))
	})
	t := table{Head: append(a.keyHead(), word("Knowledge"))}
	t.Groups = []span{{Columns: len(t.Head)}}
	for _, s := range scores {
		t.Groups = append(t.Groups, span{s.label, a.chanceOn(silo, s), 3})
		t.Head = append(t.Head, entry{Text: "Attack", Number: true})
		for _, label := range []string{"Withheld", "Noise"} {
			t.Head = append(t.Head, entry{Text: label, Number: true, Aside: true})
		}
	}
	for _, knowledge := range distinct(a.attacksOn(silo), func(a Attack) string { return a.Knowledge }) {
		among := func(name string) filter { return control(name).on(silo).knowing(knowledge) }
		for _, r := range a.rows {
			entries := append(a.keyEntries(r), word(knowledge))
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
