package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/store"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:  "report",
		Usage: "write one report on runs and sweeps",
		Description: "It names the cells of a sweep that have not finished and, given limits, the best setting within them.\n" +
			"Example: fedpriv report --max-auc 0.6 --out merged runs/sweep-a runs/sweep-b",
		Args:      true,
		ArgsUsage: "DIR...",
		Flags:     append(limitFlags(), outFlag(), jsonFlag()),
		Action: func(c *cli.Context) error {
			dirs, err := arguments(c)
			if err != nil {
				return err
			}
			if len(dirs) == 0 {
				return wrongUsage(c, errors.New("name the folder of at least one run or sweep"), true)
			}
			within, err := limits(c)
			if err != nil {
				return err
			}
			out := outFolder(c)
			if err := store.CheckFree(out); err != nil {
				return err
			}
			findings, err := study.Report(dirs, out, within)
			if err != nil {
				return err
			}
			return showFindings(c, findings)
		},
	}
}
