package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/report"
	"github.com/fedpriv/fedpriv/qa"
)

func trainCommand() *cli.Command {
	flags := newSettingFlags(everySetting)
	return &cli.Command{
		Name:        "train",
		Usage:       "run one federation on this machine and score it",
		Description: "Example: fedpriv train --graph kb.txt --partition metaqa-3 --train qa_train.txt --test qa_test.txt --sigma 0.05",
		Flags:       append(flags.flags, outFlag(), jsonFlag()),
		Action: func(c *cli.Context) error {
			settings, err := flags.settings(c)
			if err != nil {
				return err
			}
			result, err := inLab(func(lab study.Lab) (*study.Result, error) { return lab.Train(c.Context, settings, outFolder(c)) })
			if err != nil {
				return err
			}
			return showResult(c, result)
		},
	}
}

func showResult(c *cli.Context, r *study.Result) error {
	for _, warning := range r.Warnings {
		say(c.App.ErrWriter, "warning: %s", warning)
	}
	return show(c, r, func(w io.Writer) error {
		if r.Synthetic {
			say(w, "Synthetic data.")
		}
		row := func(name string, m qa.Metrics) []string {
			return []string{name, fmt.Sprint(m.Questions), figure(&m.Coverage), figure(&m.MRR), figure(&m.Hits1), figure(&m.Hits3), figure(&m.Hits5), figure(&m.Hits10)}
		}
		err := report.Table(w, [][]string{
			{"", "questions", "coverage", "MRR", "Hits@1", "Hits@3", "Hits@5", "Hits@10"},
			row("dev", r.Dev), row("test", r.Test), row("test, no graph", r.Floor),
		})
		say(w, "")
		say(w, "Trained on %d questions in %.1f s. The run is in %s.", r.TrainQuestions, r.Seconds.Total, r.Run)
		say(w, "Traffic: %s up and %s down; the paper's formula gives %s.", megabytes(r.Bytes.Up), megabytes(r.Bytes.Down), megabytes(r.Bytes.PaperFormula))
		if r.Simulation {
			say(w, "This is a simulation, and so is any ε: whoever knows the seed can regenerate the noise.")
		}
		printPrivacy(w, r.Privacy)
		return err
	})
}

func printPrivacy(w io.Writer, p fed.Privacy) {
	say(w, "")
	say(w, "The server was given:")
	for _, release := range p.Given {
		say(w, "  - %s [%s]", release.What, release.Price())
	}
	if p.Epsilon == nil {
		say(w, "There is no privacy guarantee: each of these alone breaks one.")
		return
	}
	say(w, "Guarantee for one triple, over all of that: %s.", fed.Guarantee{Epsilon: *p.Epsilon, Delta: *p.Delta})
	if p.Entity != nil {
		say(w, "For an entity with %d triples: %s.", p.EntityTriples, p.Entity)
	} else {
		say(w, "For an entity with %d triples, that implies nothing: its δ would reach 1.", p.EntityTriples)
	}
	say(w, "It assumes:")
	for _, assumption := range p.Assumptions {
		say(w, "  - %s", assumption)
	}
}
