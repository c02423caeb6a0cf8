package main

import (
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/reproduce"
	"github.com/fedpriv/fedpriv/benchmarks/study"
)

func reproduceCommand() *cli.Command {
	fixed := []string{"preset", "secrets", "embeddings", "layout", "only-silo", "target-hits3", "hops"}
	flags := newSettingFlags(func(name string, isData bool) bool { return !isData && !slices.Contains(fixed, name) })
	data := &cli.StringFlag{Name: "data", Usage: "`DIR` of the data sets, laid out as docs/data.md says"}
	experiment := &cli.StringFlag{Name: "experiment", Usage: "only these of models, hops, ablations, baselines, noise, traffic"}
	dataSet := &cli.StringFlag{Name: "dataset", Usage: "only these of metaqa, pathquestion, webqsp"}
	quoted := &cli.BoolFlag{Name: "quoted", Usage: "of the 108 cells of models, only those for which the paper gives a figure", DisableDefaultText: true}
	return &cli.Command{
		Name:  "reproduce",
		Usage: "run the paper's six experiments, and print our figures beside its own",
		Description: "Settings override --preset paper, and --seed lists the seeds (1,2,3). Run the same command to resume.\n" +
			"Example: fedpriv reproduce --data data --out paper --experiment noise --dataset pathquestion",
		Flags: append(flags.flags, data, experiment, dataSet, quoted, outFlag(), jsonFlag()),
		Action: func(c *cli.Context) error {
			if err := needFlags(c, "data"); err != nil {
				return err
			}
			overrides, err := flags.choices(c)
			if err != nil {
				return err
			}
			options := reproduce.Options{
				Data: data.Get(c), Out: outFolder(c), Experiments: list(experiment.Get(c)), DataSets: list(strings.ToLower(dataSet.Get(c))), Quoted: quoted.Get(c), Overrides: overrides,
			}
			results, err := inLab(func(lab study.Lab) (*reproduce.Results, error) { return reproduce.Run(c.Context, lab, options) })
			if err != nil {
				return err
			}
			return show(c, results, func(w io.Writer) error {
				defer say(w, "The results and figures are in %s.", options.Out)
				return results.Print(w)
			})
		},
	}
}
