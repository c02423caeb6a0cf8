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

// byRelation has a row for each relation, with the server's best on each question and target.
func (f *Findings) byRelation() [][]string {
	const most = 60
	type relation struct{ silo, name string }
	type heading struct{ question, target string }
	titles := map[string]string{score.Triples: "named", score.Pairs: "found", score.Membership: "AUC"}
	short := map[string]string{score.TargetEmbeddings: "rows", score.TargetCandidates: "lists", score.TargetScores: "sums"}

	var relations []relation
	var headings []heading
	best, sizes, named := map[relation]map[heading]*float64{}, map[relation]int{}, map[relation]float64{}
	for _, question := range []string{score.Triples, score.Pairs, score.Membership} {
		for _, r := range those(f.Results, func(r score.Result) bool { return r.Question == question && r.Adversary == score.Server && !r.Control }) {
			at := heading{question, r.Target}
			headings = append(headings, at)
			for _, part := range r.ByRelation {
				key, figure := relation{r.Silo, part.Relation}, cmp.Or(part.Recall, part.AUC)
				if best[key] == nil {
					best[key], relations = map[heading]*float64{}, append(relations, key)
				}
				if best[key][at] == nil || *figure > *best[key][at] {
					best[key][at] = figure
				}
				if sizes[key] = max(sizes[key], part.Pairs); question == score.Triples {
					named[key] = max(named[key], *figure)
				}
			}
		}
	}
	slices.SortStableFunc(relations, func(a, b relation) int { return cmp.Or(cmp.Compare(named[b], named[a]), sizes[b]-sizes[a]) })
	headings = distinct(headings)
	rows := [][]string{append([]string{"silo", "relation", "triples"}, each(headings, func(h heading) string { return titles[h.question] + " from " + short[h.target] })...)}
	for _, key := range relations[:min(most, len(relations))] {
		rows = append(rows, append([]string{key.silo, key.name, fmt.Sprint(sizes[key])}, each(headings, func(h heading) string { return within(best[key][h], nil) })...))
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
			rows = append(rows, []string{
				front.Silo, sourceOf(*worst).what(), m.Name, worst.Attack,
				figure(worst), figure(f.controlOf(*worst, score.Withheld)), figure(f.controlOf(*worst, score.Noise)), fmt.Sprintf("%.1g", cmp.Or(worst.Chance, 0.5)),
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
