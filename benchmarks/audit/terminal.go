package audit

import (
	"io"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/printable"
	"github.com/fedpriv/fedpriv/internal/report"
)

// A terminal prints text that cannot drive it, and remembers its first error.
type terminal struct {
	io.Writer
	err error
}

func (t *terminal) lines(lines ...string) {
	for _, line := range lines {
		if t.err == nil {
			_, t.err = io.WriteString(t, printable.Text(line)+"\n")
		}
	}
}

func (t *terminal) table(rows [][]string) {
	if t.err == nil {
		t.err = report.Table(t, each(rows, func(cells []string) []string { return each(cells, strings.NewReplacer("\t", " ").Replace) }))
	}
	t.lines("")
}

// PrintAttacks writes every result as text.
func PrintAttacks(w io.Writer, found *study.Attacks) error {
	t := &terminal{Writer: w}
	if found.Synthetic {
		t.lines("Synthetic data.")
	}
	for _, s := range distinct(each(found.Results, sourceOf)) {
		results := those(found.Results, s.has)
		t.lines(s.String()+". Intervals are 95%.", "")
		for _, q := range questions {
			if rows := q.table(results); rows != nil {
				t.lines(strings.TrimSpace(q.text + " " + q.reading))
				t.table(rows)
			}
		}
		if notes := remarks(results); len(notes) > 0 {
			t.lines(append(notes, "")...)
		}
	}
	t.lines(found.Notes...)
	return t.err
}

// Print writes the verdict, the leakage per silo and the judgement as text.
func (f *Findings) Print(w io.Writer) error {
	t := &terminal{Writer: w}
	t.lines(append(f.verdict(), "")...)
	t.lines("The strongest attack for each figure; some know 5% of the triples:")
	t.table(f.bySilo())
	if f.Canaries != nil {
		t.lines("The audit retrained the embeddings twice: with triples withheld, and with canaries.")
	}
	t.lines(f.Notes...)
	t.lines(each(f.labels(), func(label [2]string) string { return label[0] + ": " + label[1] })...)
	if judgement := f.judgement(); judgement != "" {
		t.lines("", judgement)
		t.lines(each(f.Breaches, func(breach string) string { return "  - " + breach })...)
	}
	t.lines("", "Open "+f.Report+".")
	return t.err
}
