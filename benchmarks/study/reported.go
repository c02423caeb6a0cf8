package study

import (
	"fmt"
	"math"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/internal/report"
)

// reportCell puts a run in the report's terms.
func reportCell(run *Run, attacks *Attacks) report.Cell {
	r := run.Result
	cell := report.Cell{
		Run: run.Dir, Dev: report.Accuracy(r.Dev), Test: report.Accuracy(r.Test),
		Ranks: r.Ranks, Floor: r.Floor.MRR, EdgesExposed: math.NaN(),
	}
	if r.Candidates.Exposed != nil {
		cell.EdgesExposed = *r.Candidates.Exposed
	}
	if r.Privacy.Epsilon != nil {
		cell.Guarantee = &report.Guarantee{Epsilon: *r.Privacy.Epsilon, Delta: *r.Privacy.Delta}
	}
	for _, field := range Fields(&run.Settings) {
		if field.Name == "seed" {
			cell.Seed = field.String()
		} else {
			cell.Settings = append(cell.Settings, report.Setting{Name: field.Name, Value: field.String()})
		}
	}
	for _, a := range attacks.Results {
		list := &cell.OtherAttacks
		if routeOf(a.Front()) == report.ByRows && (a.Question == score.Membership || a.Question == score.Pairs) {
			list = &cell.Attacks
		}
		*list = append(*list, report.Attack{
			Attack: a.Attack, Silo: a.Silo, Knowledge: a.Knowledge, Control: a.ControlKind,
			Target: a.Target, Adversary: a.Adversary, Question: a.Question, Relation: a.Relation,
			AUC: a.AUC, TPR1: a.TPR1, TPR01: a.TPR01, Precision: a.Precision, Recall: a.Recall, Accuracy: a.Accuracy,
			Chance: a.Chance, ROC: a.ROC,
		})
	}
	for _, front := range attacks.Fronts {
		cell.Leaks = append(cell.Leaks, leakOn(front, front.Of(attacks.Results)))
	}
	return cell
}

// routeOf returns no route for a control that reads nothing of the silos'.
func routeOf(front score.Front) report.Route {
	if front.Adversary != score.Server {
		return report.ToSilos
	}
	return map[string]report.Route{
		score.TargetEmbeddings: report.ByRows, score.TargetCandidates: report.ByLists, score.TargetScores: report.BySums,
	}[front.Target]
}

// leakOn takes the figures that limits are held against.
func leakOn(front score.Front, results []score.Result) report.Leak {
	leak := report.Leak{Route: routeOf(front)}
	upperEnd := func(m score.Measure) float64 {
		worst := m.Worst(results)
		if worst == nil {
			return math.NaN()
		}
		_, interval := m.Of(*worst)
		leak.Doubted = leak.Doubted || m.Doubt(results) != ""
		return interval[1]
	}
	leak.AUC, leak.TPR, leak.EdgesExposed = upperEnd(score.AUC), upperEnd(score.TPR), upperEnd(score.EdgesExposed)
	return leak
}

// breaches says how a run fails the limits, which an unfinished seed of its setting does too.
func breaches(limits score.Limits, run *Run, attacks *Attacks, awaited []string) (all []string) {
	if len(attacks.Results) == 0 && limits != (score.Limits{Epsilon: limits.Epsilon}) {
		all, limits = []string{"The run was not attacked, so its leakage was not measured."}, score.Limits{Epsilon: limits.Epsilon}
	}
	all = append(all, limits.Breaches(attacks.Fronts, attacks.Results, run.Result.Privacy.Epsilon)...)
	for _, name := range awaited {
		all = append(all, fmt.Sprintf("Another seed of this setting, cell %s, has not finished.", name))
	}
	return all
}

func describeLimits(l score.Limits) (described []string) {
	add := func(name string, limit *float64) {
		if limit != nil {
			described = append(described, fmt.Sprintf("%s ≤ %v", name, *limit))
		}
	}
	add(score.AUC.Name, l.AUC)
	add(score.TPR.Name, l.TPR)
	add(score.EdgesExposed.Name, l.EdgesExposed)
	add("ε", l.Epsilon)
	return described
}
