package study

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Lab is where studies run. The zero value works in silence and keeps no stages.
type Lab struct {
	Progress fed.Progress
	// Stages, unless empty, is a private folder that keeps costly stages for later
	// runs. A sweep uses one of its own.
	Stages string
}

// Train runs a federation on this machine and stores it in the folder out,
// which appears only when the run is complete.
func (l Lab) Train(ctx context.Context, s Settings, out string) (result *Result, err error) {
	start := time.Now()
	if s, err = s.absolute(); err != nil {
		return nil, err
	}
	if err := s.validateRun(); err != nil {
		return nil, err
	}
	err = store.Folder(out, func(dir string) error {
		server, silos, err := l.assemble(s, dir)
		if err != nil {
			return err
		}
		outcome, reports, err := fed.Simulate(ctx, server, silos)
		if err != nil {
			return err
		}
		if result, err = newResult(s, server, silos, outcome, reports); err != nil {
			return err
		}
		result.Run, result.Seconds.Total = out, time.Since(start).Seconds()
		if s.Secrets = ""; s.Seed == nil {
			s.Secrets = silosFolder
		}
		if err := s.writeConfig(filepath.Join(dir, configFile)); err != nil {
			return err
		}
		return result.write(dir)
	})
	return result, err
}

func (s Settings) validateRun() error {
	if err := s.Validate(); err != nil {
		return err
	}
	if s.Data.Train == "" {
		return input.Errorf("no questions are named; give --train FILE")
	}
	return nil
}

// assemble reads the data and deals it out: questions to the server, and to each silo its own facts.
func (l Lab) assemble(s Settings, dir string) (*fed.Server, []*fed.Silo, error) {
	corpus, err := s.Data.Load()
	if err != nil {
		return nil, nil, err
	}
	plan, err := s.plan(corpus)
	if err != nil {
		return nil, nil, err
	}
	server := &fed.Server{
		Plan: plan, Train: corpus.Train, Dev: corpus.Dev, Test: corpus.Test,
		Secret: s.serverSecret(), Dir: filepath.Join(dir, serverFolder), Stages: l.Stages, Progress: l.Progress,
	}
	if plan.Declared {
		server.Entities = corpus.vocabulary().Names()
	}
	var silos []*fed.Silo
	for _, share := range corpus.Silos {
		if slices.Contains(plan.Silos, share.Name) {
			silo, err := l.newSilo(s, share, filepath.Join(dir, silosFolder, share.Name))
			if err != nil {
				return nil, nil, err
			}
			silos = append(silos, silo)
		}
	}
	if plan.Enrich == "pooled" {
		if err := pool(silos, plan.Enrichment.Chains); err != nil {
			return nil, nil, err
		}
	}
	return server, silos, importRows(s.Embeddings, silos)
}

func (s Settings) plan(corpus *Corpus) (plan fed.Plan, err error) {
	plan = fed.Plan{Settings: s.Pipeline, Silos: corpus.siloNames(), Declared: corpus.Entities != nil}
	if s.OnlySilo != "" {
		if err := input.OneOf("only-silo", s.OnlySilo, plan.Silos...); err != nil {
			return plan, err
		}
		// The lone silo keeps the whole vocabulary, and so the rows that it has among the others.
		plan.Silos, plan.Declared = []string{s.OnlySilo}, true
	}
	if plan.Enrich != "none" {
		if plan.Enrichment, err = graph.LoadRules(plan.Rules, graph.Relations(corpus.facts())); err != nil {
			return plan, err
		}
	}
	return plan, plan.Validate()
}

// newSilo makes a silo, and stores what scoring an attack and repeating the run will need.
func (l Lab) newSilo(s Settings, share partition.Silo, dir string) (silo *fed.Silo, err error) {
	silo = &fed.Silo{Name: share.Name, Dir: dir, Stages: l.Stages, Progress: l.Progress}
	if silo.Secret, err = s.siloSecret(share.Name); err != nil {
		return nil, err
	}
	if silo.Facts, err = degrade(share.Facts, s.Missing, s.Misaligned, silo.Secret); err != nil {
		return nil, err
	}
	digests, err := s.digests()
	if err != nil {
		return nil, err
	}
	return silo, errors.Join(
		fed.WriteSecret(dir, silo.Secret),
		store.WriteJSON(filepath.Join(dir, "inputs.json"), map[string]any{"format": 1, "sha256": digests}),
		store.Write(filepath.Join(dir, triplesFile), func(w io.Writer) error { return dataset.WriteGraph(w, silo.Facts) }),
	)
}

// serverSecret need not be secret: it only orders the questions and initialises the head.
func (s Settings) serverSecret() dp.Secret {
	var seed uint64
	if s.Seed != nil {
		seed = *s.Seed
	}
	return dp.SecretFromSeed(seed).Derive("server")
}

func (s Settings) siloSecret(name string) (dp.Secret, error) {
	switch {
	case s.Seed != nil:
		return fed.SeededSecret(*s.Seed, name), nil
	case s.Secrets == "":
		return dp.NewSecret(), nil
	case !exists(s.Secrets):
		return dp.Secret{}, input.Errorf("secrets is %q, which does not exist; remove the setting to draw new ones", s.Secrets)
	}
	return fed.KeptSecret(filepath.Join(s.Secrets, name))
}
