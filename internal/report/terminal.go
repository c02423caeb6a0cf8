package report

import (
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Plain makes control characters visible, as Go escapes, so that users' text
// can neither drive a terminal nor reorder what stands around it.
func Plain(text string) string {
	return escape(text, func(r rune) bool { return unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) })
}

// escape spells out each character that is not to be kept.
func escape(text string, keep func(rune) bool) string {
	var b strings.Builder
	for _, r := range text {
		if keep(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Table prints rows in aligned columns. The first row is the header, and every
// cell goes through [Plain].
func Table(w io.Writer, rows [][]string) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if _, err := io.WriteString(aligned, strings.Join(each(row, Plain), "\t")+"\n"); err != nil {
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
	_, err := io.WriteString(w, "\n"+strings.Join(each(lines, Plain), "\n")+"\n")
	return err
}
