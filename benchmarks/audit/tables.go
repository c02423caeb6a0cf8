package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/attacks/score"
)

// A column of a table of results.
type column struct {
	title string
	cell  func(score.Result) string
}

var (
	curveColumns = []column{
		{"AUC", func(r score.Result) string { return within(r.AUC, r.AUCInterval) }},
		{"TPR at 1% FPR", func(r score.Result) string { return within(r.TPR1, r.TPR1Interval) }},
		{"TPR at 0.1% FPR", func(r score.Result) string { return within(r.TPR01, r.TPR01Interval) }},
	}
	guessColumns = []column{
		{"precision", func(r score.Result) string { return within(r.Precision, r.PrecisionInterval) }},
		{"recall", func(r score.Result) string { return within(r.Recall, r.RecallInterval) }},
		{"chance", func(r score.Result) string { return fmt.Sprintf("%.2g", r.Chance) }},
	}
	labelColumns = []column{
		{"accuracy", func(r score.Result) string { return within(r.Accuracy, r.AccuracyInterval) }},
		{"majority guess", func(r score.Result) string { return within(&r.Chance, nil) }},
	}
	attributeColumns = slices.Concat(
		[]column{{"relation", func(r score.Result) string { return r.Relation }}}, labelColumns,
		[]column{{"from other attributes", func(r score.Result) string { return within(r.Inferable, nil) }}},
	)
)

// A question is what some attacks answer, and how their answers are shown.
type question struct {
	key, text, reading string
	columns            []column
}

var questions = []question{
	{score.Membership, "Is this pair linked?", "By chance the AUC is 0.5, and a TPR equals its FPR.", curveColumns},
	{score.Pairs, "Which pairs are linked?", "An attack is scored on as many guesses as there are edges.", guessColumns},
	{score.Triples, "Which triples are there?", "Direction and relation must be right too, up to renaming.", guessColumns},
	{score.Holder, "Which silo holds this edge?", "", labelColumns},
	{score.Attribute, "What is this entity's attribute?", "The attacker knows a few cases.", attributeColumns},
	{score.Presence, "Does the silo know this entity?", "By chance the AUC is 0.5.", curveColumns},
}

// table lays out the results that answer the question; nil if there are none.
func (q question) table(results []score.Result) (rows [][]string) {
	columns := slices.Concat([]column{
		{"silo", func(r score.Result) string { return r.Silo }},
		{"attack", func(r score.Result) string { return r.Attack }},
		{"knowledge", func(r score.Result) string { return r.Knowledge }},
		{"control", func(r score.Result) string { return cmp.Or(r.ControlKind, dash) }},
	}, q.columns)
	for _, r := range those(results, func(r score.Result) bool { return r.Question == q.key }) {
		rows = append(rows, each(columns, func(c column) string { return c.cell(r) }))
	}
	if rows == nil {
		return nil
	}
	return slices.Insert(rows, 0, each(columns, func(c column) string { return c.title }))
}

// A source is what one adversary has of one target.
type source struct{ target, adversary string }

func sourceOf(r score.Result) source { return source{r.Target, r.Adversary} }

func (s source) has(r score.Result) bool { return sourceOf(r) == s }

func (s source) who() string {
	if silo, inside := strings.CutPrefix(s.adversary, score.Insider("")); inside {
		return "silo " + silo
	}
	return "the server"
}

func (s source) what() string {
	switch inside := s.adversary != score.Server; {
	case s.target == score.QuestionsOnly:
		return "its own questions"
	case s.target == score.TargetCandidates:
		return "the neighbour lists"
	case s.target == score.TargetScores && inside:
		return "the queries of secure fusion"
	case s.target == score.TargetScores:
		return "the sums of secure fusion"
	case inside:
		return "the rows sent back"
	}
	return "the uploaded rows"
}

func (s source) String() string { return capital(s.who()) + ", from " + s.what() }

// remarks returns the results' notes, each once, with the silos that it is about.
func remarks(results []score.Result) (notes []string) {
	subjects := map[string][]string{}
	for _, r := range results {
		subject := r.Silo
		if r.Control {
			subject += " (" + r.ControlKind + " control)"
		}
		for _, note := range r.Notes {
			if subjects[note] == nil {
				notes = append(notes, note)
			}
			subjects[note] = append(subjects[note], subject)
		}
	}
	return each(notes, func(note string) string { return strings.Join(distinct(subjects[note]), ", ") + ": " + note })
}

const dash = "–"

// within gives a figure and, after a tab, its interval, whose ends are rounded outward.
func within(value *float64, interval *score.Interval) string {
	if value == nil {
		return dash
	}
	if interval == nil {
		return fmt.Sprintf("%.3f", *value)
	}
	return fmt.Sprintf("%.3f\t(%.3f–%.3f)", *value, math.Floor(1000*interval[0]+1e-9)/1000, math.Ceil(1000*interval[1]-1e-9)/1000)
}

// percent never rounds a share to all or to nothing.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "under 0.1%"
	case share < 1 && share > 0.999:
		return "over 99.9%"
	case share > 0 && share < 0.1 || share < 1 && share > 0.99:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
