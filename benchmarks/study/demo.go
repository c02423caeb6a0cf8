package study

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/benchmarks/world"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/store"
)

// demoRunFolder links to a demo's run at σ = 0, which NewestRun may pick.
const demoRunFolder = "run"

// Demo makes up a world, trains and attacks at several σ, and reports,
// all under out and with no download.
func (l Lab) Demo(ctx context.Context, out string) (*Findings, error) {
	if err := store.CheckFree(out); err != nil {
		return nil, err
	}
	data := filepath.Join(out, "data")
	if _, err := Generate(world.Default(), data); err != nil {
		return nil, err
	}
	choices, err := ReadConfig(filepath.Join(data, configFile))
	if err != nil {
		return nil, err
	}
	choices = Choices{"encoder": {"ngram"}, "seed": {"1"}, "qa-epochs": {"6"}, "sigma": {"0", "0.05", "0.1", "0.3"}}.Over(choices)
	findings, err := l.Sweep(ctx, choices, filepath.Join(out, "sweep"), SweepOptions{})
	if err != nil {
		return nil, err
	}
	unperturbed, err := filepath.Rel(out, findings.Cells[0].Run)
	if err != nil {
		return nil, err
	}
	return findings, os.Symlink(unperturbed, filepath.Join(out, demoRunFolder))
}

// Generate makes up a world and stores it in the folder out, with a config that names its files.
func Generate(config world.Config, out string) (*world.World, error) {
	made, err := world.Generate(config)
	if err != nil {
		return nil, err
	}
	return made, store.Folder(out, func(dir string) error {
		corpus := Corpus{Silos: made.Silos, Declared: fed.Declaration{Entities: made.Entities}}
		return errors.Join(made.Write(dir), writeDeclaration(dir, corpus.declaration()), store.WriteYAML(filepath.Join(dir, configFile), map[string]any{
			"format": configFormat, "synthetic": true, "hops": config.Hops,
			"graph": "graph.tsv", "partition": "partition.yaml", "train": "train.jsonl", "dev": "dev.jsonl", "test": "test.jsonl",
		}))
	})
}
