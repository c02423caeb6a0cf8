package report

import (
	"fmt"
	"slices"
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

// tableNotes say how to read the main table.
func (a *analysis) tableNotes() []string {
	attacks := "No attack was run, so leakage from the embeddings was not measured."
	if a.attacked() {
		attacks = "Each attack figure is that of the strongest attack on the worst silo, taken per seed."
	}
	return []string{a.intervalNote(), attacks, "Edges exposed is the share of true edges in the server's neighbour lists, whatever σ is."}
}

// footnotes go with the main table wherever it appears without the page.
func (a *analysis) footnotes() []string {
	return slices.Concat(
		each(a.labels(), func(l label) string { return l.Name + ": " + l.Meaning }),
		a.tableNotes(),
		[]string{"Perturbation has no ε and gives no guarantee. An attack that finds nothing proves nothing."},
		a.Notes,
	)
}
