package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/report"
)

// document lays out the report.
func (f *Findings) document() report.Document {
	d := report.Document{
		Title: "Privacy audit of " + f.Run, Labels: f.labels(),
		Verdict: f.verdict(), Judgement: f.judgement(), Failed: len(f.Breaches) > 0, Reasons: f.Breaches,
		Footer: fmt.Sprintf("Made by fedpriv. %s beside this page has every figure, and any raw scores are in %s/.", findingsFile, scoresFolder),
	}
	add := func(title string, blocks ...report.Block) {
		d.Sections = append(d.Sections, report.Section{Title: title, Blocks: blocks})
	}
	add("Leakage per silo",
		report.Block{Text: "The strongest attack for each figure, with its 95% interval; some know 5% of the triples. Those on the lists may read the rows too. These are floors: an attack that finds nothing proves nothing. " +
			"The AUC and TPR are for telling a true pair from a false one of the same degrees; by chance they are 0.5 and 0.001.", Table: f.bySilo()},
		report.Block{Title: "Per relation", Text: "The server's attacks above, split by relation: the share of triples named and of pairs found, and the AUC. The most exposed come first.", Table: f.byRelation()})
	add("ROC curves", report.Block{Panels: f.curves(),
		Text: "On log axes, since the left side matters most: a curve that is high there picks out some pairs almost without error. Dashed curves are controls."})
	if f.HoldsTriples {
		add("Most exposed entities", f.perSilo(f.exposedEntities)...)
		add("Recovered triples", f.perSilo(f.sample)...)
	}
	add("Controls", report.Block{Table: f.controls(), Text: "On noise an attack must be at chance, or the scoring itself leaks. " +
		"On triples withheld from training it finds what could be guessed from the others; only the rest has leaked."}, f.questionsOnly(), f.canaries())
	add("Threat model", f.threatModel()...)
	add("What to change", report.Block{List: f.advice()})
	add("Every attack", append(f.everyAttack(), f.settings())...)
	return d
}

func (f *Findings) labels() (labels [][2]string) {
	if f.HoldsTriples {
		labels = append(labels, [2]string{"Private", "this report and its raw scores hold private triples; --omit-triples leaves them out."})
	} else {
		labels = append(labels, [2]string{"No triples", "no entity is named and no raw score is saved, but relations are named, and the figures were scored against private triples."})
	}
	if f.Synthetic {
		labels = append(labels, [2]string{"Synthetic data", "the graph is made up."})
	}
	if f.Simulation {
		labels = append(labels, [2]string{"Simulation", "the noise came from a seed and can be regenerated, so any ε is a simulation too."})
	}
	return labels
}

// curves draws, for each silo, the server's best attack on each target beside its controls.
func (f *Findings) curves() []report.Panel {
	return each(f.subject.Silos, func(silo score.Silo) report.Panel {
		var curves []report.Curve
		results := those(f.Results, func(r score.Result) bool { return r.Silo == silo.Name && r.Adversary == score.Server })
		for _, s := range distinct(each(results, sourceOf)) {
			best := cmp.Or(score.TPR.Strongest(those(results, s.has)), score.AUC.Strongest(those(results, s.has)))
			if best == nil {
				continue
			}
			curves = append(curves, report.Curve{Name: "From " + s.what(), ROC: best.ROC})
			for _, kind := range []string{score.Withheld, score.Noise} {
				if control := f.controlOf(*best, kind); control != nil && control.ROC != nil {
					curves = append(curves, report.Curve{Name: fmt.Sprintf("Control on %s: %s", s.what(), kind), ROC: control.ROC, Control: true})
				}
			}
		}
		return report.ROCPanel(silo.Name, curves)
	})
}

func (f *Findings) questionsOnly() (b report.Block) {
	shares := each(those(f.Results, source{score.QuestionsOnly, score.Server}.has), func(r score.Result) string {
		return percent(*cmp.Or(r.Recall, new(0.0))) + " of " + r.Silo
	})
	if len(shares) > 0 {
		b.Text = "The server's own questions, which no ε covers, link each topic to its answers. Those links are, of the silos' pairs, " + strings.Join(shares, ", ") + "."
	}
	return b
}

func (f *Findings) canaries() report.Block {
	b := report.Block{Title: "Canaries", Text: "Nothing was retrained, so ε was not tested, and there is no withheld-triples control."}
	if c := f.Canaries; c != nil {
		b.Text = fmt.Sprintf("The audit trained the embeddings twice more: once without 5%% of the pairs, and once with each of %d made-up triples put in on the toss of a coin. "+
			"The bounds hold together at 95%% confidence. One below the claim does not prove the claim.",
			c.Canaries)
		b.Table = [][]string{{"going by the", "guesses at the coins", "right", "ε is at least", "the most that could be shown", "ε allowed"}}
		for _, part := range c.Parts {
			b.Table = append(b.Table, []string{part.Evidence, fmt.Sprint(part.Guesses), fmt.Sprint(part.Right), atLeast(part.Epsilon), atLeast(part.Ceiling), within(part.Claimed, nil)})
		}
	}
	return b
}

func (f *Findings) threatModel() []report.Block {
	given := report.Block{Title: "What the server was given"}
	for _, release := range f.Privacy.Given {
		given.List = append(given.List, fmt.Sprintf("%s (%s).", capital(release.What), release.Price()))
	}
	blocks := []report.Block{{Text: "The server and the silos follow the protocol, keep what they are sent, and do not collude. " +
		"Each attack reads one party's View and the side knowledge that it declares: none, the public schema, or some known triples, which are then left out of its score. " +
		"It never sees the other triples or the noise. Timing, and knowledge of the world such as what the entities' names suggest, are not measured."}, given}
	if f.Privacy.Epsilon != nil {
		blocks = append(blocks, report.Block{Title: "What the guarantee assumes", List: f.Privacy.Assumptions})
	}
	return append(blocks, report.Block{Title: "Limits of this audit", List: f.Notes})
}

func (f *Findings) everyAttack() (blocks []report.Block) {
	for _, s := range distinct(each(f.Results, sourceOf)) {
		results := those(f.Results, s.has)
		blocks = append(blocks, report.Block{Title: s.String()})
		for _, q := range questions {
			if rows := q.table(results); rows != nil {
				blocks = append(blocks, report.Block{Title: q.text, Folded: true, Text: q.reading, Table: rows})
			}
		}
		if notes := remarks(results); len(notes) > 0 {
			blocks = append(blocks, report.Block{Title: "Notes", Folded: true, List: notes})
		}
	}
	return blocks
}

func (f *Findings) settings() report.Block {
	return report.Block{Title: "Settings", Text: strings.Join(each(study.Fields(&f.subject.Plan.Settings), func(field study.Field) string {
		return field.Name + " " + field.String()
	}), " · ")}
}
