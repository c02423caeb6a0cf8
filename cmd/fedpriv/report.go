package main

import (
	"errors"
	"flag"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/store"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "write one report on runs and sweeps",
		Description: "Example: fedpriv report --out merged runs/sweep-a runs/sweep-b",
		Args:        true,
		ArgsUsage:   "DIR...",
		Flags:       []cli.Flag{outFlag(), jsonFlag()},
		Action: func(c *cli.Context) error {
			dirs, err := arguments(c)
			if err != nil {
				return err
			}
			if len(dirs) == 0 {
				return wrongUsage(c, errors.New("name the folder of at least one run or sweep"), true)
			}
			out := outFolder(c)
			if err := store.CheckFree(out); err != nil {
				return err
			}
			findings, err := study.Report(dirs, out)
			if err != nil {
				return err
			}
			return showFindings(c, findings)
		},
	}
}

// arguments returns a command's arguments, and takes in any flags that stand
// between or after them, where the parser had stopped looking.
func arguments(c *cli.Context) ([]string, error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, f := range c.Command.Flags {
		if err := f.Apply(set); err != nil {
			return nil, err
		}
	}
	var args []string
	for rest := c.Args().Slice(); len(rest) > 0; rest = set.Args() {
		args = append(args, rest[0])
		if err := set.Parse(rest[1:]); err != nil {
			return nil, wrongUsage(c, err, true)
		}
	}
	var err error
	set.Visit(func(f *flag.Flag) { err = errors.Join(err, c.Set(f.Name, f.Value.String())) })
	return args, err
}
