package main

import (
	"errors"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/audit"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/input"
)

func attackCommand() *cli.Command {
	const foreign = "EMBEDDINGS TRAINED ELSEWHERE"
	return &cli.Command{
		Name:  "attack",
		Usage: "measure what the server, or a silo, can recover from a run",
		Description: "Example: fedpriv attack --target embeddings\n" +
			"Example: fedpriv attack --embeddings rows.npy --entities entity_to_id.tsv.gz --graph train.tsv --kge transe",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "target", Usage: "what to attack: embeddings, candidates or scores", DefaultText: "all that the adversary has"},
			&cli.StringFlag{Name: "adversary", Usage: "whose View the attacker has: server, or silo:NAME", Value: score.Server},
			runFlag(), noRetrainFlag("the withheld-triples control"), jsonFlag(),
			&cli.StringSliceFlag{Name: "average-with", Usage: "`PATH` of another run, or matrix, of the same triples, whose rows the server averages in; may be repeated"},
			&cli.StringFlag{Name: "embeddings", Category: foreign, Usage: "`FILE` of entity rows, .safetensors or .npy, to attack in place of a run"},
			&cli.StringFlag{Name: "entities", Category: foreign, Usage: "`FILE` that names the rows", DefaultText: "the matrix's twin that ends in .txt"},
			&cli.StringFlag{Name: "graph", Category: foreign, Usage: "`FILE` of the triples that they were trained on"},
			&cli.StringFlag{Name: "kge", Category: foreign, Usage: "their `MODEL`: transe, distmult, complex or rotate"},
			&cli.StringFlag{Name: "layout", Category: foreign, Usage: "of complex rows: interleaved (PyKEEN's) or halves (real parts first)"},
		},
		Action: func(c *cli.Context) error {
			options := study.AttackOptions{Target: c.String("target"), Adversary: c.String("adversary"), Retrain: !c.Bool("no-retrain")}
			if err := input.OneOf("target", options.Target, score.TargetEmbeddings, score.TargetCandidates, score.TargetScores); c.IsSet("target") && err != nil {
				return err
			}
			found, err := inLab(func(lab study.Lab) (*study.Attacks, error) { return attack(c, lab, options) })
			if err != nil {
				return err
			}
			return show(c, found, func(w io.Writer) error { return audit.PrintAttacks(w, found) })
		},
	}
}

func noRetrainFlag(what string) cli.Flag {
	return &cli.BoolFlag{Name: "no-retrain", Usage: "do not train the embeddings again, which skips " + what, DisableDefaultText: true}
}

func attack(c *cli.Context, lab study.Lab, options study.AttackOptions) (*study.Attacks, error) {
	first, others, open := c.String("embeddings"), c.StringSlice("average-with"), study.OpenSubject
	switch {
	case c.IsSet("embeddings") && c.IsSet("run"):
		return nil, wrongUsage(c, errors.New("give --run or --embeddings, and not both"), true)
	case slices.ContainsFunc([]string{"embeddings", "entities", "graph", "kge", "layout"}, c.IsSet):
		if err := needFlags(c, "embeddings", "graph", "kge"); err != nil {
			return nil, err
		}
		open = study.Foreign{Entities: c.String("entities"), Graph: c.String("graph"), Model: c.String("kge"), Layout: c.String("layout")}.Open
	default:
		run, err := openRun(c)
		if err != nil {
			return nil, err
		}
		if first = run.Dir; others == nil {
			return lab.Attack(c.Context, run, options)
		}
	}
	subject, err := study.Averaged(open, append([]string{first}, others...))
	if err != nil {
		return nil, err
	}
	return lab.Examine(c.Context, subject, options)
}
