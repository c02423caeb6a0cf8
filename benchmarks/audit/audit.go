// Package audit runs every attack that applies to a subject, tests its ε with
// canaries, and writes a report that starts with a verdict.
//
// Start with [Run]. docs/audit.md explains the report and the limits.
package audit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/canary"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Options say what an audit may do, and what it demands.
type Options struct {
	Limits score.Limits
	// Retrain trains the embeddings twice more: without some triples, and with canaries.
	Retrain bool
	// OmitTriples keeps private triples, their entities and the raw scores out of every file.
	OmitTriples bool
}

// Findings are an audit's outcome, as audit.json holds them. They name no entity.
type Findings struct {
	study.Attacks
	// Verdict is a few plain sentences.
	Verdict string       `json:"verdict"`
	Limits  score.Limits `json:"limits"`
	// Breaches say how the subject fails. It passes if there are none.
	Breaches []string    `json:"breaches"`
	Privacy  fed.Privacy `json:"privacy"`
	// EpsilonLowerBound is that of Canaries. Both are nil if nothing was retrained.
	EpsilonLowerBound *float64      `json:"epsilon_lower_bound"`
	Canaries          *canary.Bound `json:"canaries"`
	Simulation        bool          `json:"simulation"`
	// Report is the path of the page.
	Report       string `json:"report"`
	HoldsTriples bool   `json:"report_holds_triples"`

	subject *study.Subject
}

// What an audit's folder holds.
const (
	pageFile     = "audit.html"
	findingsFile = "audit.json"
	scoresFolder = "scores"
)

// Run audits the subject that open returns, and writes the owner-only folder
// out. A subject that fails is no error: see [Findings.Breaches].
func Run(ctx context.Context, lab study.Lab, open func() (*study.Subject, error), options Options, out string) (f *Findings, err error) {
	if err := errors.Join(options.Limits.Validate(), store.CheckFree(out)); err != nil {
		return nil, err
	}
	subject, err := open()
	if err != nil {
		return nil, err
	}
	found, err := lab.Examine(ctx, subject, study.AttackOptions{Retrain: options.Retrain})
	if err != nil {
		return nil, err
	}
	if controls, err := subject.QuestionsOnly(); err != nil {
		found.Notes = append(found.Notes, fmt.Sprintf("There is no questions-only control: %v.", err))
	} else {
		found.Results = append(found.Results, controls...)
	}
	f = &Findings{
		Attacks: *found, Limits: options.Limits, Privacy: subject.Plan.Privacy(), Simulation: subject.Simulation,
		Report: filepath.Join(out, pageFile), HoldsTriples: !options.OmitTriples, subject: subject,
	}
	if options.Retrain && subject.CanRetrain() {
		if err := f.plantCanaries(ctx, lab); err != nil {
			return nil, fmt.Errorf("retraining with canaries, which --no-retrain skips: %w", err)
		}
	}
	f.judge()
	return f, store.Folder(out, func(dir string) error {
		return errors.Join(
			store.WriteJSON(filepath.Join(dir, findingsFile), f),
			store.Write(filepath.Join(dir, pageFile), f.document().WriteHTML),
			f.writeScores(ctx, filepath.Join(dir, scoresFolder)),
		)
	})
}

func (f *Findings) plantCanaries(ctx context.Context, lab study.Lab) error {
	start, s := time.Now(), f.subject
	twins, err := lab.Twins(s, "canaries", func(_ int, truth *graph.Graph) *graph.Graph { return truth })
	if err != nil {
		return err
	}
	bound, err := canary.Audit(ctx, s.Plan, s.Silos[0].Truth.Entities, twins, twins[0].Secret)
	f.Canaries, f.EpsilonLowerBound = &bound, &bound.Epsilon
	f.Seconds.Retraining += time.Since(start).Seconds()
	return err
}

func (f *Findings) judge() {
	f.Breaches = append([]string{}, f.Limits.Breaches(f.Fronts, f.Results, f.Privacy.Epsilon)...)
	if f.refuted() {
		for _, part := range those(f.Canaries.Parts, canary.Bound.Refutes) {
			f.Breaches = append(f.Breaches, fmt.Sprintf("Canaries in the %s show ε ≥ %s, and the %[1]s are allowed %.3[3]g.", part.Evidence, atLeast(part.Epsilon), *part.Claimed))
		}
	}
	f.Verdict = strings.Join(f.verdict(), " ")
}

func (f *Findings) refuted() bool { return f.Canaries != nil && f.Canaries.Refutes() }
