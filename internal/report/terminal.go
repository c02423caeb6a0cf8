package report

import (
	"io"
	"strings"
	"text/tabwriter"

	"github.com/fedpriv/fedpriv/internal/printable"
)

// Table prints rows in aligned columns. The first row is the header, and every
// cell goes through [printable.Text].
func Table(w io.Writer, rows [][]string) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if _, err := io.WriteString(aligned, strings.Join(each(row, printable.Text), "\t")+"\n"); err != nil {
			return err
		}
	}
	return aligned.Flush()
}

// Summary prints the study's main table and its frontier, what is needed to read them, and any verdict.
func Summary(w io.Writer, s Study) error {
	a, err := analyse(s)
	if err != nil {
		return err
	}
	if err := a.mainTable().print(w, a.footnotes()); err != nil || !a.weighed() {
		return err
	}
	if _, err := io.WriteString(w, "\nThe worst leak of any target:\n"); err != nil {
		return err
	}
	if err := a.frontierTable().print(w, a.frontierNotes()); err != nil || len(a.Limits) == 0 {
		return err
	}
	return printParagraph(w, a.choice.Verdict)
}

func (t table) print(w io.Writer, notes []string) error {
	lines := [][]string{each(t.Head, entry.String)}
	for _, entries := range t.Body {
		lines = append(lines, each(entries, entry.String))
	}
	if err := Table(w, lines); err != nil {
		return err
	}
	return printParagraph(w, notes)
}

func printParagraph(w io.Writer, lines []string) error {
	_, err := io.WriteString(w, "\n"+strings.Join(each(lines, printable.Text), "\n")+"\n")
	return err
}
