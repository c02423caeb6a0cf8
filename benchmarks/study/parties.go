package study

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// assemble reads the data and deals it out: questions to the server, and to each silo its own facts.
func (l Lab) assemble(s Settings, dir string) (*fed.Server, []*fed.Silo, error) {
	corpus, err := s.Data.Load()
	if err != nil {
		return nil, nil, err
	}
	server, err := l.newServer(s, corpus, dir)
	if err != nil {
		return nil, nil, err
	}
	plan := server.Plan
	if err := corpus.extent(plan).fits(plan.Settings); err != nil {
		return nil, nil, err
	}
	digests, err := s.digests()
	if err != nil {
		return nil, nil, err
	}
	var silos []*fed.Silo
	for _, share := range corpus.Silos {
		if slices.Contains(plan.Silos, share.Name) {
			silo, err := l.newSilo(s, share, digests, SiloFolder(dir, share.Name))
			if err != nil {
				return nil, nil, err
			}
			if silo.Declared = corpus.Declared; plan.Declared && silo.Declared.Entities == nil {
				silo.Declared = corpus.declaration()
			}
			silos = append(silos, silo)
		}
	}
	if plan.Enrich == "pooled" {
		if err := pool(silos, plan.Enrichment.Chains); err != nil {
			return nil, nil, err
		}
	}
	return server, silos, s.importRows(silos...)
}

func (l Lab) newServer(s Settings, corpus *Corpus, dir string) (*fed.Server, error) {
	plan, err := s.plan(corpus)
	server := &fed.Server{
		Plan: plan, Train: corpus.Train, Dev: corpus.Dev, Test: corpus.Test,
		Secret: s.serverSecret(), Dir: ServerFolder(dir), Stages: l.Stages, Progress: l.Progress,
	}
	if plan.Declared {
		server.Entities = corpus.vocabulary().Names()
	}
	return server, err
}

// An extent is what of a corpus decides how much memory a run takes.
type extent struct {
	silos             []string
	entities, triples int
}

func (c *Corpus) extent(plan fed.Plan) extent {
	e := extent{silos: plan.Silos, entities: c.vocabulary().Len()}
	for _, silo := range c.Silos {
		e.triples += len(silo.Facts)
	}
	return e
}

func (e extent) fits(s fed.Settings) error {
	return fed.Plan{Settings: s, Silos: e.silos}.CheckSimulation(e.entities, e.triples)
}

func siloFolders(run string, plan fed.Plan) []string {
	dirs := make([]string, len(plan.Silos))
	for i, name := range plan.Silos {
		dirs[i] = SiloFolder(run, name)
	}
	return dirs
}

func (s Settings) plan(corpus *Corpus) (plan fed.Plan, err error) {
	plan = fed.Plan{Settings: s.Pipeline, Silos: corpus.SiloNames(), Declared: corpus.Declared.Entities != nil}
	if s.OnlySilo != "" {
		if err := input.OneOf("only-silo", s.OnlySilo, plan.Silos...); err != nil {
			return plan, err
		}
		// The lone silo keeps the whole vocabulary, and so the rows that it has among the others.
		plan.Silos, plan.Declared = []string{s.OnlySilo}, true
	}
	if plan.Enrich != "none" {
		var relations *graph.Vocabulary // unknown to a deployed server or a lone silo, and under a guarantee not to be asked
		if facts := corpus.facts(); facts != nil && plan.DP.Mechanism == "none" && s.Data.Train != "" {
			relations = graph.Relations(facts)
		}
		if plan.Enrichment, err = graph.LoadRules(plan.Rules, relations); err != nil {
			return plan, err
		}
	}
	return plan, plan.Validate()
}

// newSilo makes a silo, and stores what repeating the run will need.
func (l Lab) newSilo(s Settings, share partition.Silo, digests map[string]string, dir string) (silo *fed.Silo, err error) {
	silo = &fed.Silo{Name: share.Name, Stages: l.Stages, Progress: l.Progress}
	if err := s.drawSecret(silo); err != nil {
		return nil, err
	}
	if silo.Facts, err = degrade(share.Facts, s.Missing, s.Misaligned, silo.Secret); err != nil {
		return nil, err
	}
	return silo, errors.Join(silo.KeepSecret(dir), store.WriteJSON(filepath.Join(dir, "inputs.json"), map[string]any{"format": 1, "sha256": digests}))
}

// serverSecret need not be secret: it only orders the questions and initialises the head.
func (s Settings) serverSecret() dp.Secret {
	var seed uint64
	if s.Seed != nil {
		seed = *s.Seed
	}
	return dp.SecretFromSeed(seed).Derive("server")
}

func (s Settings) drawSecret(silo *fed.Silo) error {
	switch {
	case s.Seed != nil:
		silo.Secret, silo.Seeded = fed.SeededSecret(*s.Seed, silo.Name), true
	case s.Secrets == "":
		silo.Secret = dp.NewSecret()
	case !exists(s.Secrets):
		return input.Errorf("secrets is %q, which does not exist; remove the setting to draw new ones", s.Secrets)
	default:
		return silo.LoadSecret(filepath.Join(s.Secrets, silo.Name))
	}
	return nil
}
