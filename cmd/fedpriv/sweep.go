package main

import (
	"errors"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
)

func sweepCommand() *cli.Command {
	flags := newSettingFlags(everySetting)
	noAttack := &cli.BoolFlag{Name: "no-attack", Usage: "measure accuracy only", DisableDefaultText: true}
	shard := &cli.StringFlag{Name: "shard", Usage: "run only share `I/N` of the cells, I from 1 to N, beside other shards with the same --out"}
	return &cli.Command{
		Name:  "sweep",
		Usage: "train and attack at every combination of settings, and write a report",
		Description: "Any setting may be a list. Run the same command with the same --out to resume.\n" +
			"Given limits, the report names the best setting within them, chosen on the dev questions.\n" +
			"Example: fedpriv sweep --graph kb.txt --partition metaqa-3 --train qa_train.txt --sigma 0,0.05,0.1 --seed 1,2,3",
		Flags: slices.Concat(flags.flags, limitFlags(), []cli.Flag{noAttack, shard, outFlag(), jsonFlag()}),
		Action: func(c *cli.Context) error {
			choices, err := flags.choices(c)
			if err != nil {
				return err
			}
			options := study.SweepOptions{NoAttack: noAttack.Get(c)}
			if options.Limits, err = limits(c); err != nil {
				return err
			}
			if c.IsSet(shard.Name) {
				if options.Shard, err = study.ParseShard(shard.Get(c)); err != nil {
					return err
				}
				if c.String("out") == "" {
					return wrongUsage(c, errors.New("shards work in one folder; give each the same --out"), true)
				}
			}
			findings, err := inLab(func(lab study.Lab) (*study.Findings, error) {
				return lab.Sweep(c.Context, choices, outFolder(c), options)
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
		if findings.Report == "" {
			say(w, "This shard is done. Cells left to other shards: %d. The last to finish writes the report.", len(findings.Missing))
			return nil
		}
		err := findings.Print(w)
		say(w, "")
		say(w, "Open %s. Its tables and figures are beside it.", findings.Report)
		return err
	})
}
