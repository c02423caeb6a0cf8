package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/report"
)

func attackCommand() *cli.Command {
	target := &cli.StringFlag{Name: "target", Usage: "what to attack: embeddings", Value: "embeddings"}
	adversary := &cli.StringFlag{Name: "adversary", Usage: "whose View the attacker has: server", Value: "server"}
	noRetrain := &cli.BoolFlag{Name: "no-retrain", Usage: "skip the withheld-triples control, which trains each silo's embeddings again", DisableDefaultText: true}
	return &cli.Command{
		Name:        "attack",
		Usage:       "measure what the server can recover from a run",
		Description: "Example: fedpriv attack --target embeddings",
		Flags:       []cli.Flag{target, adversary, runFlag(), noRetrain, jsonFlag()},
		Action: func(c *cli.Context) error {
			if err := errors.Join(input.OneOf("target", target.Get(c), "embeddings"), input.OneOf("adversary", adversary.Get(c), "server")); err != nil {
				return err
			}
			run, err := openRun(c)
			if err != nil {
				return err
			}
			found, err := inLab(func(lab study.Lab) (*study.Attacks, error) { return lab.Attack(c.Context, run, !noRetrain.Get(c)) })
			if err != nil {
				return err
			}
			return show(c, found, func(w io.Writer) error { return printAttacks(w, found) })
		},
	}
}

func printAttacks(w io.Writer, found *study.Attacks) error {
	membership := [][]string{{"silo", "attack", "knowledge", "control", "AUC", "TPR at 1% FPR", "TPR at 0.1% FPR"}}
	reconstruction := [][]string{{"silo", "attack", "knowledge", "control", "precision", "recall", "chance"}}
	var notes []string
	for _, r := range found.Results {
		row := []string{r.Silo, r.Attack, r.Knowledge, cmp.Or(r.ControlKind, "–")}
		if r.AUC != nil {
			membership = append(membership, append(row, within(r.AUC, r.AUCInterval), within(r.TPR1, r.TPR1Interval), within(r.TPR01, r.TPR01Interval)))
		} else if r.Precision != nil || r.Recall != nil {
			reconstruction = append(reconstruction, append(row, within(r.Precision, r.PrecisionInterval), within(r.Recall, r.RecallInterval), fmt.Sprintf("%.1g", r.Chance)))
		}
		for _, note := range r.Notes {
			if note = r.Silo + ": " + note; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if found.Synthetic {
		say(w, "Synthetic data.")
	}
	say(w, "Is this pair linked? By chance the AUC is 0.5, and a TPR equals its FPR. Intervals are 95%%.")
	err := report.Table(w, membership)
	say(w, "")
	say(w, "Which pairs are linked? Each attack is scored on as many guesses as there are edges.")
	err = errors.Join(err, report.Table(w, reconstruction))
	say(w, "")
	for _, note := range append(notes, found.Notes...) {
		say(w, "%s", note)
	}
	return err
}

func within(value *float64, interval *score.Interval) string {
	if value == nil || interval == nil {
		return figure(value)
	}
	return fmt.Sprintf("%.3f (%.3f–%.3f)", *value, interval[0], interval[1])
}
