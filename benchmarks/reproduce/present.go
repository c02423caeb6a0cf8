package reproduce

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fedpriv/fedpriv/internal/printable"
	"github.com/fedpriv/fedpriv/internal/report"
	"github.com/fedpriv/fedpriv/internal/store"
)

// Print writes each experiment's table for a terminal.
func (r *Results) Print(w io.Writer) (err error) {
	number := func(format string, value *float64) string {
		if value == nil {
			return "–"
		}
		return fmt.Sprintf(format, *value)
	}
	for _, table := range r.Experiments {
		e := table.experiment
		rows := [][]string{{"data", "variant", "paper", "ours", "spread", "seeds", "coverage", "Hits@10"}}
		for _, row := range table.Rows {
			rows = append(rows, []string{
				row.Data, row.Variant, number("%.2f", row.Paper), number("%.3f", row.Mean), number("%.3f", row.Spread),
				strconv.Itoa(row.Seeds), number("%.3f", &row.Coverage), number("%.3f", &row.Hits10),
			})
		}
		fmt.Fprintf(w, "%s (%s)\n", e.Title, e.unit())
		err = errors.Join(err, report.Table(w, rows))
		if e.Note != "" {
			fmt.Fprintln(w, e.Note)
		}
		fmt.Fprintln(w)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, note)
	}
	if len(r.Overrides) > 0 {
		fmt.Fprintln(w, "Set on the command line:", printable.Text(fmt.Sprint(r.Overrides)[len("map"):]))
	}
	for _, skipped := range r.Skipped {
		fmt.Fprintln(w, "Skipped", printable.Text(skipped))
	}
	return err
}

func (e experiment) unit() string { return cmp.Or(e.Measure, "test MRR") }

func (r *Results) write(out string) error {
	var panels []report.Panel
	for _, table := range r.Experiments {
		if table.experiment.Panel.Place != "" && len(table.Rows) > 0 {
			panels = append(panels, table.panel())
		}
	}
	slices.SortFunc(panels, func(a, b report.Panel) int { return cmp.Compare(a.Title, b.Title) })
	err := store.WriteJSON(filepath.Join(out, "results.json"), r)
	if err != nil || panels == nil {
		return err
	}
	return report.WriteFigure(filepath.Join(out, "figure2"), min(2, len(panels)), panels...)
}

// panel draws a series for each data set, and one for the paper's figures on it.
func (t Table) panel() report.Panel {
	e := t.experiment
	panel := report.Panel{Title: fmt.Sprintf("(%s) %s", e.Panel.Place, e.Panel.Title), XLabel: e.Panel.X, YLabel: e.unit(), LogY: e.Measure != ""}
	add := func(name string, dashed bool, point report.Point) {
		i := slices.IndexFunc(panel.Series, func(s report.Series) bool { return s.Name == name })
		if i < 0 {
			i, panel.Series = len(panel.Series), append(panel.Series, report.Series{Name: name, Dashed: dashed})
		}
		panel.Series[i].Points = append(panel.Series[i].Points, point)
	}
	for _, row := range t.Rows {
		point := report.Point{Y: math.NaN()}
		if e.Panel.X != "" {
			point.X, _ = strconv.ParseFloat(row.variant.Settings[e.Panel.X][0], 64) // the run has parsed it already
		} else {
			addOnce(&panel.Categories, row.Variant)
			point.X = float64(slices.Index(panel.Categories, row.Variant))
		}
		if row.Mean != nil {
			point.Y = *row.Mean
		}
		if row.Spread != nil {
			point.Low, point.High = point.Y-*row.Spread, point.Y+*row.Spread
		}
		add(row.legend, false, point)
		if row.Paper != nil {
			add(row.Data+", paper", e.Panel.X != "", report.Point{X: point.X, Y: *row.Paper})
		}
	}
	return panel
}
