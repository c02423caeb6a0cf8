package main

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:        "demo",
		Usage:       "train, sweep, attack and report on a synthetic world, with no download",
		Description: "Example: fedpriv demo",
		Flags:       []cli.Flag{outFlag(), jsonFlag()},
		Action: func(c *cli.Context) error {
			findings, err := inLab(func(lab study.Lab) (*study.Findings, error) { return lab.Demo(c.Context, outFolder(c)) })
			if err != nil {
				return err
			}
			err = showFindings(c, findings)
			say(c.App.ErrWriter, "Next, try `fedpriv audit`, or `fedpriv ui --show-private --run %s`.", filepath.Dir(findings.Report))
			return err
		},
	}
}
