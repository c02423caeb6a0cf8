package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fedpriv/fedpriv/internal/printable"
)

// formatVersion changes when a key of table.json is removed or changes meaning.
const formatVersion = 1

func (a *analysis) writeJSON(w io.Writer) error {
	type run struct {
		Seed      string `json:"seed,omitempty"`
		Run       string `json:"run"`
		Questions int    `json:"test_questions"`
	}
	type result struct {
		Settings   map[string]string   `json:"settings"`
		Epsilon    *float64            `json:"epsilon"`
		Delta      *float64            `json:"delta"`
		Simulation bool                `json:"simulation"`
		Runs       []run               `json:"runs"`
		Measures   map[string]estimate `json:"measures"`
	}
	results := each(a.rows, func(r row) result {
		out := result{Settings: map[string]string{}, Simulation: slices.ContainsFunc(r, Cell.seeded), Measures: map[string]estimate{}}
		if g := r.guarantee(); !r.unguaranteed() {
			out.Epsilon, out.Delta = &g.Epsilon, &g.Delta
		}
		out.Runs = each(r, func(c Cell) run { return run{c.Seed, c.Run, c.Test.Questions} })
		for _, s := range r[0].Settings {
			out.Settings[s.Name] = s.Value
		}
		for _, m := range measures {
			if e := m.over(r); e.Runs > 0 {
				out.Measures[m.key] = e
			}
		}
		return out
	})
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version     int      `json:"format"`
		Title       string   `json:"title"`
		Synthetic   bool     `json:"synthetic"`
		Notes       []string `json:"notes"`
		Assumptions []string `json:"assumptions"`
		Varying     []string `json:"varying"`
		Rows        []result `json:"rows"`
		Choice
	}{formatVersion, a.Title, a.Synthetic, a.footnotes(), append([]string{}, a.assumptions()...), append([]string{}, a.varying...), results, a.choice})
}

// writeTable writes a record for each row.
func (a *analysis) writeTable(w io.Writer) error {
	head := a.csvHead("seeds", "interval_over")
	for _, m := range measures {
		head = append(head, m.key, m.key+"_low", m.key+"_high")
	}
	head = append(head, each(gauges, func(g gauge) string { return "worst_" + g.key })...)
	records := [][]string{append(head, "fully_measured", "on_frontier", "within_limits", "best")}
	for _, s := range a.choice.Standings {
		r := s.row
		record := a.csvRecord(r, strconv.Itoa(len(r)), testMRR.over(r).Interval.Over)
		for _, m := range measures {
			e := m.over(r)
			if e.Interval.Over == "" {
				e.Interval.Low, e.Interval.High = math.NaN(), math.NaN()
			}
			record = append(record, csvNumber(e.Mean), csvNumber(e.Interval.Low), csvNumber(e.Interval.High))
		}
		within, best := "", ""
		if s.WithinLimits != nil {
			within, best = strconv.FormatBool(*s.WithinLimits), strconv.FormatBool(a.isBest(s))
		}
		record = append(record, each(gauges, func(g gauge) string { return csvNumber(g.worst(r)) })...)
		records = append(records, append(record, strconv.FormatBool(s.Measured), strconv.FormatBool(s.OnFrontier), within, best))
	}
	return csv.NewWriter(w).WriteAll(records)
}

// writeAttacks writes a record for each attack of each run, controls included.
func (a *analysis) writeAttacks(w io.Writer) error {
	scores := []score{auc, tpr1, tpr01, recall, precision, correct}
	records := [][]string{slices.Concat(
		a.csvHead("seed", "run", "target", "adversary", "question", "attack", "silo", "relation", "knowledge", "control"),
		each(scores, func(s score) string { return s.key }), []string{"chance"},
	)}
	for _, c := range a.Cells {
		for _, attack := range slices.Concat(c.Attacks, c.OtherAttacks) {
			chance := ""
			if attack.Precision != nil || attack.Accuracy != nil {
				chance = csvNumber(attack.Chance)
			}
			records = append(records, slices.Concat(
				a.csvRecord(row{c}, c.Seed, c.Run, attack.Target, attack.Adversary, attack.Question,
					attack.Attack, attack.Silo, attack.Relation, attack.Knowledge, attack.Control),
				each(scores, func(s score) string { return csvNumber(s.of(attack)) }), []string{chance},
			))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// writeRanks writes a record for each test question of each run. Runs and
// questions are numbered from 1, since unseeded runs have no other short name.
func (a *analysis) writeRanks(w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write(a.csvHead("seed", "cell", "question", "rank")); err != nil {
		return err
	}
	for i, c := range a.Cells {
		start := a.csvRecord(row{c}, c.Seed, strconv.Itoa(i+1))
		for question, rank := range c.Ranks {
			if err := out.Write(append(start, strconv.Itoa(question+1), strconv.Itoa(rank))); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

// csvHead and csvRecord start every CSV file with the same columns.
func (a *analysis) csvHead(more ...string) []string {
	keys := each(a.keys(), func(name string) string {
		if name == epsilon || name == delta {
			return "target_" + name
		}
		return name
	})
	return each(slices.Concat(keys, []string{"epsilon", "delta", "synthetic", "simulation"}, more), CSVText)
}

func (a *analysis) csvRecord(r row, more ...string) []string {
	labels := each([]bool{a.Synthetic, slices.ContainsFunc(r, Cell.seeded)}, strconv.FormatBool)
	g := r.guarantee()
	return each(slices.Concat(r[0].values(a.keys()), []string{csvNumber(g.Epsilon), csvNumber(g.Delta)}, labels, more), CSVText)
}

// CSVText keeps a spreadsheet from taking text for a formula.
func CSVText(text string) string {
	text = printable.Text(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func csvNumber(v float64) string {
	if !finite(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
