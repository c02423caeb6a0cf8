package inquiry

import (
	"errors"
	"fmt"
	"io"

	"github.com/fedpriv/fedpriv/qa"
)

// A Batch sums up many questions.
type Batch struct {
	// Traces is the caller's to fill, if it wants them kept.
	Traces  []*Trace  `json:"traces"`
	Refused []Refusal `json:"refused"`
	// Metrics and Outcomes are over the questions with gold answers.
	Metrics  qa.Metrics      `json:"metrics"`
	Outcomes map[Outcome]int `json:"outcomes"`

	ranks []int
}

// A Refusal says why a question was not answered.
type Refusal struct {
	Question    string       `json:"question,omitempty"`
	Error       string       `json:"error"`
	Suggestions []Suggestion `json:"suggestions,omitempty"`
}

// NewRefusal describes the error of a question, with its suggestions set apart.
func NewRefusal(question string, err error) Refusal {
	if unknown, ok := errors.AsType[*TopicError](err); ok {
		return Refusal{question, unknown.Problem, unknown.Suggestions}
	}
	return Refusal{Question: question, Error: err.Error()}
}

// NewBatch returns an empty Batch.
func NewBatch() *Batch {
	return &Batch{Traces: []*Trace{}, Refused: []Refusal{}, Outcomes: noOutcomes()}
}

// Add counts a question with its trace, or with the reason why it has none.
func (b *Batch) Add(q qa.Question, t *Trace, refused error) {
	rank, outcome := qa.Miss, NotInGraph
	if refused != nil {
		b.Refused = append(b.Refused, NewRefusal(marked(q), refused))
	} else if t.Gold != nil {
		rank, outcome = t.Gold.Rank, t.Gold.Outcome
	}
	if len(q.Answers) > 0 {
		b.ranks = append(b.ranks, rank)
		b.Outcomes[outcome]++
	}
}

// Finish works out the Metrics.
func (b *Batch) Finish() { b.Metrics = qa.Summarize(b.ranks) }

// Print writes the finished batch's figures for a terminal, if it has any.
func (b *Batch) Print(w io.Writer) error {
	m := b.Metrics
	if m.Questions == 0 {
		return nil
	}
	_, err := fmt.Fprintf(w, "%s with gold answers: coverage %.3f, MRR %.3f, Hits@1 %.3f, @3 %.3f, @5 %.3f, @10 %.3f.\n"+
		"Misses: %d ranked too low, %d never a candidate, %d not in the graph.\n",
		count(m.Questions, "question"), m.Coverage, m.MRR, m.Hits1, m.Hits3, m.Hits5, m.Hits10,
		b.Outcomes[RankedTooLow], b.Outcomes[NeverACandidate], b.Outcomes[NotInGraph])
	return err
}
