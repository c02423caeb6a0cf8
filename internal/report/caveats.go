package report

import (
	"fmt"
	"slices"
	"strings"
)

// A label says that the figures are not those of a real deployment.
type label struct{ Name, Meaning string }

func (a *analysis) labels() (labels []label) {
	if a.Synthetic {
		labels = append(labels, label{"Synthetic data", "the graph and the questions are made up."})
	}
	if slices.ContainsFunc(a.Cells, Cell.seeded) {
		labels = append(labels, label{"Simulation", "noise drawn from a seed can be regenerated, and so removed."})
	}
	return labels
}

func (a *analysis) labelNotes() []string {
	return each(a.labels(), func(l label) string { return l.Name + ": " + l.Meaning })
}

// intervalNote says what the numbers and their intervals are.
func (a *analysis) intervalNote() string {
	const single = "† is a 95% interval over test questions, which leaves out the variation between seeds."
	fewest, most := a.seeds()
	switch {
	case most == 1:
		return "One seed only. " + single
	case fewest == 1:
		return "Means over seeds, with 95% Student t intervals. Where there is one seed only, " + single
	case fewest < most:
		return fmt.Sprintf("Means over %d to %d seeds, with 95%% Student t intervals.", fewest, most)
	}
	return fmt.Sprintf("Means over %d seeds, with 95%% Student t intervals.", most)
}

// attackNote says what the main table's attack figures are, and where there are none.
func (a *analysis) attackNote() string {
	const strongest = "Each figure from the rows is that of the server's strongest attack on the worst silo, taken per seed."
	switch {
	case !finite(worstLeak.worst(a.Cells)) && !a.attacked():
		return "No attack was run, so leakage was not measured."
	case !a.attacked():
		return "No attack was run on rows, so there are no figures from them."
	case a.partlyAttacked():
		return strongest + " " + unattackedNote
	}
	return strongest
}

const unattackedNote = "Some runs had no attack on rows: a missing figure means not measured, not that nothing leaks."

// exposureNote says what the share of edges in the lists is, if any run has one.
func (a *analysis) exposureNote() string {
	switch {
	case !a.has(exposed):
		return ""
	case a.private():
		return "Edges in lists is the share of true edges in the server's neighbour lists. " +
			"Under a guarantee the lists are randomised, and those edges stand among invented ones."
	}
	return "Edges in lists is the share of true edges in the server's neighbour lists, whatever σ is."
}

// tableNotes say how to read the main table.
func (a *analysis) tableNotes() []string {
	return slices.DeleteFunc([]string{a.intervalNote(), a.attackNote(), a.exposureNote()}, func(note string) bool { return note == "" })
}

// worstNote warns if every setting gives everything away, and names the routes by which all do.
func (a *analysis) worstNote() string {
	total := func(g gauge) bool {
		return !slices.ContainsFunc(a.rows, func(r row) bool { return !(g.worst(r) >= 1) })
	}
	if !total(worstLeak) {
		return ""
	}
	routes := slices.DeleteFunc(slices.Clone(gauges), func(g gauge) bool { return g.route == "" || !total(g) })
	note := "Every setting here has the worst leak there can be"
	if len(routes) > 0 {
		note += ", " + strings.ToLower(strings.Join(each(routes, func(g gauge) string { return g.label }), " and "))
	}
	return note + ". Accuracy alone then decides the frontier."
}

// frontierNotes say how to read the frontier's table.
func (a *analysis) frontierNotes() []string {
	notes := []string{
		"Each leak figure is the upper end of a 95% interval, for the worst target, adversary, silo and seed. Edges exposed is the share that an attack names.",
		"A leak is the largest of 2·AUC − 1, the edges exposed, and the TPR where a silo is large enough to have one: 0 is chance and 1 is everything. The server learns by rows, lists or sums.",
		"A setting is on the frontier if no other is better in one of dev MRR and worst leak and no worse in the other.",
	}
	if note := a.worstNote(); note != "" {
		notes = slices.Insert(notes, 0, note)
	}
	if slices.ContainsFunc(a.choice.Standings, func(s Standing) bool { return !s.Measured }) {
		notes = append(notes, "‡ leaves out something that was not measured in full. A setting whose worst leak is unknown is left off the frontier.")
	}
	return notes
}

// A caveat is a limit on what the figures mean. The page adds the reason.
type caveat struct{ Claim, Reason string }

func (a *analysis) caveats() (caveats []caveat) {
	add := func(applies bool, claim, reason string) {
		if applies {
			caveats = append(caveats, caveat{claim, reason})
		}
	}
	add(a.private(), "ε is per triple, for the server's whole view of one run, under the listed assumptions.",
		"A fact or a person with k triples gets kε, and the ε of several runs on the same triples add up.")
	add(slices.ContainsFunc(a.Cells, func(c Cell) bool { return c.guaranteed() && c.seeded() }),
		"The ε of a seeded run is that of a simulation.",
		"It would hold with secret noise. Whoever knows the seed can draw the same noise again.")
	add(a.private() && slices.ContainsFunc(a.rows, row.unguaranteed), "Rows with a dash for ε have no guarantee.",
		"They are there for comparison. Perturbation by σ would not give them one.")
	add(!a.private(), "Perturbation has no ε and gives no guarantee.",
		"One triple can move every trained row, so adding noise of size σ to the rows is not differential privacy. Nor does the noise touch the neighbour lists.")
	add(true, "An attack that finds nothing proves nothing.",
		"These figures show what the attacks tried here recovered. A better attack may recover more.")
	return caveats
}

// assumptions are those of the guarantees, if there are any guarantees.
func (a *analysis) assumptions() []string {
	switch {
	case !a.private():
		return nil
	case len(a.Assumptions) == 0:
		return []string{"The runs did not record what their guarantees assume."}
	}
	return a.Assumptions
}

// footnotes go with the main table wherever it appears without the page.
func (a *analysis) footnotes() []string {
	return slices.Concat(
		a.labelNotes(),
		a.tableNotes(),
		[]string{strings.Join(each(a.caveats(), func(c caveat) string { return c.Claim }), " ")},
		each(a.assumptions(), func(text string) string { return "Assumption: " + strings.TrimSuffix(text, ".") + "." }),
		a.Notes,
	)
}
