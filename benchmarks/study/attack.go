package study

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/memory"
)

// AttackOptions narrow down the attacks. The zero value runs all that apply, and retrains nothing.
type AttackOptions struct {
	// Target and Adversary, unless empty, are the only ones tried.
	Target, Adversary string
	// Retrain trains the embeddings again, for the withheld-triples control.
	Retrain bool
}

// Attack runs attacks on a run's Views, scores them against the silos' folders,
// and stores the results in the run, beside those of other targets.
func (l Lab) Attack(ctx context.Context, run *Run, options AttackOptions) (*Attacks, error) {
	subject, err := run.Subject()
	if err != nil {
		return nil, err
	}
	found, err := l.Examine(ctx, subject, options)
	if err != nil {
		return nil, err
	}
	return found, run.keepAttacks(found)
}

// Examine runs attacks on a subject and scores them. It stores nothing.
func (l Lab) Examine(ctx context.Context, s *Subject, options AttackOptions) (*Attacks, error) {
	chosen, err := s.choose(options)
	if err != nil {
		return nil, err
	}
	const copies = 4 // as uploaded, at unit length and whitened, and the control's noise
	if err := memory.Check("an attack on "+s.Name, copies*s.matrixBytes(), "use a larger machine"); err != nil {
		return nil, err
	}
	found := &Attacks{Format: attacksFormat, Run: s.Name, Synthetic: s.Synthetic, Fronts: s.Fronts, Results: []score.Result{}}
	if chosen == nil {
		found.Notes = append(found.Notes, "This silo was sent no rows, scores or candidates. It has the vocabulary, and knows the size of the union to a factor of two.")
	}
	e, start := &examination{Lab: l, Subject: s}, time.Now()
	if options.Retrain && s.CanRetrain() && slices.ContainsFunc(chosen, isOnRows) {
		if err := e.retrain(func() (err error) { e.shadowed, err = l.shadows(ctx, s); return err }); err != nil {
			return nil, err
		}
	}
	results, err := e.attackAll(ctx, chosen)
	if err != nil {
		return nil, err
	}
	found.Results = append(found.Results, results...)
	found.Seconds.Retraining = e.retraining.Seconds()
	found.Seconds.Attacks = time.Since(start).Seconds() - found.Seconds.Retraining
	found.Notes = slices.Concat(found.Notes, s.Caveats, found.gaps())
	return found, nil
}

// choose returns the fronts that the options ask for. There are none for a silo that was sent nothing.
func (s *Subject) choose(options AttackOptions) ([]score.Front, error) {
	adversaries := []string{score.Server}
	for _, silo := range s.Plan.Silos {
		adversaries = append(adversaries, score.Insider(silo))
	}
	if err := input.OneOf("adversary", options.Adversary, adversaries...); options.Adversary != "" && err != nil {
		return nil, err
	}
	var chosen []score.Front
	var others []string
	for _, f := range s.Fronts {
		if (options.Target == "" || options.Target == f.Target) && (options.Adversary == "" || options.Adversary == f.Adversary) {
			chosen = append(chosen, f)
		}
		others = append(others, fmt.Sprintf("--target %s --adversary %s", f.Target, f.Adversary))
	}
	sentNothing := options.Adversary != "" && !slices.ContainsFunc(s.Fronts, func(f score.Front) bool { return f.Adversary == options.Adversary })
	if chosen == nil && (!sentNothing || s.server == nil) {
		return nil, input.Errorf("in %s that adversary was given no such thing (fusion %s, ranker %s), which is no proof of safety; what can be attacked is: %s",
			s.Name, s.Plan.Fusion, s.Plan.QA.Ranker, strings.Join(slices.Compact(others), ", "))
	}
	return chosen, nil
}
