package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
)

func sweepCommand() *cli.Command {
	flags := newSettingFlags(everySetting)
	noAttack := &cli.BoolFlag{Name: "no-attack", Usage: "measure accuracy only", DisableDefaultText: true}
	return &cli.Command{
		Name:  "sweep",
		Usage: "train and attack at every combination of settings, and write a report",
		Description: "Any setting may be a list. Run the same command with the same --out to resume.\n" +
			"Example: fedpriv sweep --graph kb.txt --partition metaqa-3 --train qa_train.txt --sigma 0,0.05,0.1 --seed 1,2,3",
		Flags: append(flags.flags, noAttack, outFlag(), jsonFlag()),
		Action: func(c *cli.Context) error {
			choices, err := flags.choices(c)
			if err != nil {
				return err
			}
			findings, err := inLab(func(lab study.Lab) (*study.Findings, error) {
				return lab.Sweep(c.Context, choices, outFolder(c), !noAttack.Get(c))
			})
			if err != nil {
				return err
			}
			return showFindings(c, findings)
		},
	}
}

func showFindings(c *cli.Context, findings *study.Findings) error {
	return show(c, findings, func(w io.Writer) error {
		err := findings.Print(w)
		say(w, "")
		say(w, "Open %s. Its tables and figures are beside it.", findings.Report)
		return err
	})
}
