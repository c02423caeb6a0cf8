package study

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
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
	found := &Attacks{Format: attacksFormat, Run: s.Name, Synthetic: s.Synthetic, Fronts: s.Fronts, Results: []score.Result{}}
	if chosen == nil {
		found.Notes = append(found.Notes, "This silo was sent no rows, scores or candidates. It has the vocabulary, and knows the size of the union to a factor of two.")
	}
	e := &examination{Lab: l, Subject: s, retrain: options.Retrain && s.CanRetrain()}
	progress, start := l.Progress.Of("attack"), time.Now()
	for i, front := range chosen {
		if !found.measures(front) { // most attacks answer for all silos at once
			results, err := e.attack(ctx, front)
			if err != nil {
				return nil, fmt.Errorf("attacking %s: %w", front, err)
			}
			found.Results = append(found.Results, results...)
		}
		progress(i+1, len(chosen))
	}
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

type examination struct {
	Lab
	*Subject
	retrain    bool
	shadowed   []shadow
	retraining time.Duration
}

func (e *examination) attack(ctx context.Context, front score.Front) ([]score.Result, error) {
	switch {
	case front.Adversary != score.Server:
		own, err := fed.OpenView(SiloFolder(e.Name, strings.TrimPrefix(front.Adversary, score.Insider(""))))
		if err != nil {
			return nil, err
		}
		return score.Inside(ctx, own, e.Silos)
	case front.Target == score.TargetScores:
		return e.attackSums(ctx)
	case front.Target == score.TargetCandidates:
		evidence, err := e.lists()
		if err != nil {
			return nil, err
		}
		return score.Candidates(ctx, evidence, e.Silos)
	}
	return e.attackRows(ctx, slices.Index(e.Plan.Silos, front.Silo))
}

func (e *examination) attackSums(ctx context.Context) ([]score.Result, error) {
	results, err := score.Sums(ctx, e.server, e.Silos)
	if err != nil {
		return nil, err
	}
	for _, silo := range e.Silos {
		own, err := fed.OpenView(SiloFolder(e.Name, silo.Name))
		if err != nil {
			return nil, err
		}
		rows, err := own.KeptRows()
		if err != nil {
			return nil, err
		}
		probed, err := score.Probed(ctx, score.Case{Upload: rows, Truth: silo.Truth})
		if err != nil {
			return nil, err
		}
		results = append(results, probed...)
	}
	return results, nil
}

func (e *examination) attackRows(ctx context.Context, silo int) (_ []score.Result, err error) {
	c := score.Case{Truth: e.Silos[silo].Truth}
	if e.Plan.Fusion == "mean" {
		c.Silos = e.Silos
	}
	if c.Upload, err = e.upload(e.Silos[silo].Name); err != nil {
		return nil, err
	}
	if e.retrain {
		if err := e.addShadow(ctx, silo, &c); err != nil {
			return nil, fmt.Errorf("retraining for the withheld-triples control, which --no-retrain skips: %w", err)
		}
	}
	leakage, err := score.Leakage(ctx, c)
	if err != nil {
		return nil, err
	}
	inputs := []any{c.Upload.Silo, c.Upload.Model, c.Upload.Rows.Rows, c.Upload.Rows.Cols, c.Truth.Relations.Names(), c.Truth.Triples}
	for _, other := range c.Silos {
		inputs = append(inputs, other.Truth.Triples)
	}
	_, controls, err := store.Stage(store.Stages(e.Stages), "noise-controls", inputs, func() (store.Tensors, []score.Result, error) {
		controls, err := score.NoiseControls(ctx, c)
		return nil, controls, err
	})
	return append(leakage, controls...), err
}

func (e *examination) addShadow(ctx context.Context, silo int, c *score.Case) (err error) {
	defer func(start time.Time) { e.retraining += time.Since(start) }(time.Now())
	if e.shadowed == nil {
		if e.shadowed, err = e.shadows(ctx, e.Subject); err != nil {
			return err
		}
	}
	rows, err := e.shadowed[silo].train()
	c.Shadow, c.Withheld = &rows, e.shadowed[silo].withheld
	return err
}
