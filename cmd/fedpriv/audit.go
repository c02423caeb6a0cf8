package main

import (
	"errors"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/audit"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
)

var errAuditFailed = errors.New("the audit failed")

func auditCommand() *cli.Command {
	flags := newSettingFlags(shapesDisclosure)
	return &cli.Command{
		Name:  "audit",
		Usage: "run every attack that applies, write a report with a verdict, and hold it against limits",
		Description: "Given --silo and settings in place of a run, it audits one silo before it uploads anything. It exits with 3 if a limit is exceeded.\n" +
			"Example: fedpriv audit --max-auc 0.7 --max-edges-exposed 0.1\n" +
			"Example: fedpriv audit --silo cast=cast.tsv --sigma 0.1",
		Flags: slices.Concat(flags.flags, limitFlags(), []cli.Flag{
			runFlag(), outFlag(), jsonFlag(), noRetrainFlag("the canaries and the withheld-triples control"),
			&cli.BoolFlag{Name: "omit-triples", Usage: "leave private triples and entities out of the report, and save no raw scores", DisableDefaultText: true},
		}),
		Action: func(c *cli.Context) (err error) {
			options := audit.Options{Retrain: !c.Bool("no-retrain"), OmitTriples: c.Bool("omit-triples")}
			if options.Limits, err = limits(c); err != nil {
				return err
			}
			findings, err := inLab(func(lab study.Lab) (*audit.Findings, error) {
				return audit.Run(c.Context, lab, func() (*study.Subject, error) { return auditSubject(c, lab, flags) }, options, outFolder(c))
			})
			if err != nil {
				return err
			}
			if err := show(c, findings, func(w io.Writer) error { return findings.Print(w) }); err != nil || len(findings.Breaches) == 0 {
				return err
			}
			return errAuditFailed
		},
	}
}

// shapesDisclosure reports whether a setting bears on what a silo would send.
func shapesDisclosure(name string, _ bool) bool {
	var pipeline fed.Settings
	fields := slices.Concat(study.Fields(&pipeline.DP), study.Fields(&pipeline.KGE))
	return slices.ContainsFunc(fields, func(f study.Field) bool { return f.Name == name }) || slices.Contains([]string{
		"silo", "graph", "entities", "relations", "embeddings", "layout", "sigma", "perturb-at", "enrich", "rules", "candidates", "ranker", "preset", "seed",
	}, name)
}

func auditSubject(c *cli.Context, lab study.Lab, flags *settingFlags) (*study.Subject, error) {
	if len(flags.given) == 0 && !c.IsSet("config") {
		run, err := openRun(c)
		if err != nil {
			return nil, err
		}
		return run.Subject()
	}
	if c.IsSet("run") {
		return nil, wrongUsage(c, errors.New("a run is audited with the settings that it was trained with; give --run, or --silo and settings"), true)
	}
	settings, err := flags.settings(c)
	if err != nil {
		return nil, err
	}
	return lab.Preview(c.Context, settings)
}
