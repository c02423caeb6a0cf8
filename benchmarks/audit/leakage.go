package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/attacks/score"
)

var measures = []score.Measure{score.TriplesNamed, score.EdgesExposed, score.AUC, score.TPR}

// bySilo has a row for each front, with the worst of each measure.
func (f *Findings) bySilo() [][]string {
	rows := [][]string{{"silo", "adversary", "from", "triples named", "pairs found", "AUC", "TPR at 0.1% FPR"}}
	for _, silo := range f.subject.Silos {
		for _, front := range those(f.Fronts, func(front score.Front) bool { return front.Silo == silo.Name }) {
			results := front.Of(f.Results)
			rows = append(rows, append([]string{silo.Name, front.Adversary, source{front.Target, front.Adversary}.what()}, each(measures, func(m score.Measure) string {
				if worst := m.Strongest(results); worst != nil {
					return within(m.Of(*worst))
				}
				return "not measured"
			})...))
		}
	}
	return rows
}

// byRelation has a row for each relation. A column follows one attack on each
// silo, the strongest, since a weak one could call every pair by the same relation.
func (f *Findings) byRelation() [][]string {
	const most = 60
	type relation struct{ silo, name string }
	short := map[string]string{score.TargetEmbeddings: "rows", score.TargetCandidates: "lists", score.TargetScores: "sums"}

	var relations []relation
	var columns []string
	figures, sizes, named := map[relation]map[string]*float64{}, map[relation]int{}, map[relation]float64{}
	for i, m := range []score.Measure{score.TriplesNamed, score.EdgesExposed, score.AUC} {
		for _, front := range those(f.Fronts, func(front score.Front) bool { return front.Adversary == score.Server }) {
			column := [...]string{"named", "found", "AUC"}[i] + " from " + short[front.Target]
			columns = append(columns, column)
			for _, part := range cmp.Or(m.Strongest(front.Of(f.Results)), new(score.Result)).ByRelation {
				key := relation{front.Silo, part.Relation}
				if figures[key] == nil {
					figures[key], relations = map[string]*float64{}, append(relations, key)
				}
				figures[key][column], sizes[key] = cmp.Or(part.Recall, part.AUC), max(sizes[key], part.Pairs)
				if i == 0 {
					named[key] = max(named[key], part.Interval[0])
				}
			}
		}
	}
	slices.SortStableFunc(relations, func(a, b relation) int { return cmp.Or(cmp.Compare(named[b], named[a]), sizes[b]-sizes[a]) })
	columns = distinct(columns)
	rows := [][]string{append([]string{"silo", "relation", "triples"}, columns...)}
	for _, key := range relations[:min(most, len(relations))] {
		rows = append(rows, append([]string{key.silo, key.name, fmt.Sprint(sizes[key])}, each(columns, func(c string) string { return within(figures[key][c], nil) })...))
	}
	if len(relations) > most {
		rows = append(rows, []string{"", fmt.Sprintf("and %d more, in %s", len(relations)-most, findingsFile)})
	}
	return rows
}

// controls sets the server's strongest attacks beside their controls.
func (f *Findings) controls() [][]string {
	rows := [][]string{{"silo", "from", "figure", "attack", "in earnest", "withheld triples", "noise", "chance"}}
	for _, front := range those(f.Fronts, func(front score.Front) bool { return front.Adversary == score.Server }) {
		for _, m := range []score.Measure{score.TriplesNamed, score.EdgesExposed, score.AUC} {
			worst := m.Strongest(front.Of(f.Results))
			if worst == nil {
				continue
			}
			figure := func(r *score.Result) string {
				if r == nil {
					return dash
				}
				return within(cmp.Or(r.Recall, r.AUC), cmp.Or(r.RecallInterval, r.AUCInterval))
			}
			chance := 0.5
			if worst.Recall != nil { // its Chance is a precision
				chance = worst.Chance * float64(worst.Guesses) / float64(worst.Edges)
			}
			rows = append(rows, []string{
				front.Silo, sourceOf(*worst).what(), m.Name, worst.Attack,
				figure(worst), figure(f.controlOf(*worst, score.Withheld)), figure(f.controlOf(*worst, score.Noise)), fmt.Sprintf("%.2g", chance),
			})
		}
	}
	return rows
}

// controlOf returns the same attack under a control; nil if that was not run.
func (f *Findings) controlOf(r score.Result, kind string) *score.Result {
	i := slices.IndexFunc(f.Results, func(c score.Result) bool {
		return c.ControlKind == kind && c.Front() == r.Front() && c.Attack == r.Attack && c.Question == r.Question && c.Knowledge == r.Knowledge
	})
	if i < 0 {
		return nil
	}
	return &f.Results[i]
}
