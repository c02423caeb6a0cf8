package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/report"
)

func askCommand() *cli.Command {
	top := &cli.IntFlag{Name: "top", Usage: "answers to show", Value: 10, Base: 10}
	return &cli.Command{
		Name:  "ask",
		Usage: "answer a question with a finished run",
		Description: "A deployed run with fusion secure or align needs its silos again: give --certs and --listen.\n" +
			`Example: fedpriv ask "who acted in films written by [John Travis]"`,
		Args:      true,
		ArgsUsage: "QUESTION",
		Flags:     append(venueFlags(), runFlag(), top, jsonFlag()),
		Action: func(c *cli.Context) error {
			words, err := arguments(c)
			if err := errors.Join(err, input.Range("top", top.Get(c), 1, 10_000)); err != nil {
				return err
			}
			run, err := openRun(c)
			if err != nil {
				return err
			}
			var venue *fed.Venue
			if c.IsSet("certs") {
				if venue, err = openVenue(c); err != nil {
					return err
				}
			}
			reply, err := study.Ask(c.Context, run.Dir, strings.Join(words, " "), top.Get(c), venue)
			if err != nil {
				return err
			}
			return show(c, reply, func(w io.Writer) error {
				say(w, "%s has %d candidates.", reply.Topic, reply.Candidates)
				rows := [][]string{{"rank", "answer", "score"}}
				for i, answer := range reply.Answers {
					rows = append(rows, []string{fmt.Sprint(i + 1), answer.Entity, fmt.Sprintf("%.3f", answer.Score)})
				}
				return report.Table(w, rows)
			})
		},
	}
}
