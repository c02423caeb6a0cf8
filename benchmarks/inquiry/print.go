package inquiry

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/fedpriv/fedpriv/internal/printable"
	"github.com/fedpriv/fedpriv/internal/report"
)

// Print writes the trace for a terminal, stage by stage.
func (t *Trace) Print(w io.Writer) error {
	p := new(printer)
	p.stage("Question", "%s", t.Question)
	p.stage("1 Topic", "%s (entity %d)", t.Topic, t.TopicID)

	p.stage("2 Silos", "%s", t.Walks)
	p.walk(t.Answers[0].Walk)
	if g := t.Gold; g != nil && !t.Answers[0].Gold && len(g.Walk) > 0 {
		p.line("The way to the gold answer %s:", g.Answers[0].Entity)
		p.walk(g.Walk)
	}
	if t.Notice != "" {
		p.line("%s", t.Notice)
	} else if walk := t.Answers[0].Walk; len(walk) > 0 {
		silos := "The silos are its guesses."
		if walk[0].SiloKnown {
			silos = "It is told which silo holds each edge."
		}
		p.line("The server is told no relations. %s --show-private shows the triples.", silos)
	}

	p.stage("3 Candidates", "%d of %d entities (%.2f%%).", t.Candidates, t.Entities, 100*float64(t.Candidates)/float64(t.Entities))
	p.line("%s", t.Filter)
	if t.Gold != nil {
		p.line("%d of %s covered: %s.", t.Gold.Covered, count(len(t.Gold.Answers), "gold answer"), listGold(t.Gold.Answers))
	}
	p.stage("4 Fusion", "%s", t.Fusion)
	p.line("%s", t.Ranking)

	rows := [][]string{{"rank", "answer", "score"}}
	for i, answer := range t.Answers {
		rows = append(rows, []string{fmt.Sprint(i + 1), answer.Entity, fmt.Sprintf("%.3f", answer.Score)})
		if answer.Gold {
			rows[i+1][2] += "  ✓ gold"
		}
	}
	p.table("5 Answers", rows)
	if t.Gold != nil {
		p.result(t.Gold)
	}
	_, err := p.WriteTo(w)
	return err
}

func listGold(answers []GoldAnswer) string {
	const named = 5
	var parts []string
	for _, answer := range answers[:min(named, len(answers))] {
		fate := fmt.Sprint("rank ", answer.Place)
		if !answer.InGraph {
			fate = "not in the graph"
		} else if answer.Place == 0 {
			fate = "not a candidate"
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", answer.Entity, fate))
	}
	if len(answers) > named {
		parts = append(parts, fmt.Sprintf("and %d more", len(answers)-named))
	}
	return strings.Join(parts, ", ")
}

// A printer sets lines beside a margin that names their stage.
type printer struct{ bytes.Buffer }

func (p *printer) stage(name, format string, args ...any) {
	fmt.Fprintf(p, "%-14s%s\n", name, printable.Text(fmt.Sprintf(format, args...)))
}

func (p *printer) line(format string, args ...any) { p.stage("", format, args...) }

func (p *printer) table(stage string, rows [][]string) {
	var aligned strings.Builder
	_ = report.Table(&aligned, rows) // a Builder never fails
	for line := range strings.Lines(aligned.String()) {
		p.stage(stage, "%s", strings.TrimSuffix(line, "\n"))
		stage = ""
	}
}

func (p *printer) walk(steps []Step) {
	var rows [][]string
	for i, step := range steps {
		hop, edge := fmt.Sprint("  hop ", i+1), step.From+" — "+step.To
		switch {
		case step.Private == nil && step.LikelySilo == "":
			rows = append(rows, []string{hop, "some silo", edge})
		case step.Private == nil && step.SiloKnown:
			rows = append(rows, []string{hop, step.LikelySilo, edge})
		case step.Private == nil:
			rows = append(rows, []string{hop, "probably " + step.LikelySilo, edge})
		case len(step.Private.Triples) == 0:
			rows = append(rows, []string{hop, "no silo", edge + ", which is not a true edge"})
		default:
			for _, t := range step.Private.Triples {
				rows = append(rows, []string{hop, t.Silo + " (private)", fmt.Sprintf("(%s, %s, %s)", t.Head, t.Relation, t.Tail)})
			}
		}
	}
	p.table("", rows)
}

func (p *printer) result(g *Gold) {
	p.stage("Result", "%s", g.Verdict)
	rank, mark := "none", map[float64]string{0: "✗", 1: "✓"}
	if g.Rank > 0 {
		rank = fmt.Sprint(g.Rank)
	}
	m := g.Metrics
	p.line("Rank %s, MRR %.2f, Hits@1 %s, @3 %s, @5 %s, @10 %s.", rank, m.MRR, mark[m.Hits1], mark[m.Hits3], mark[m.Hits5], mark[m.Hits10])
	switch g.Set {
	case "train":
		p.line("The gold answers are from the training set, so the ranker has seen this question.")
	case "dev", "test":
		p.line("The gold answers are from the %s set.", g.Set)
	}
}
