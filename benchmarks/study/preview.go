package study

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Preview makes a subject of what one silo would disclose under the settings,
// from its own triples alone. It needs no questions, and sends nothing.
func (l Lab) Preview(ctx context.Context, s Settings) (*Subject, error) {
	s, err := s.alone()
	if err != nil {
		return nil, err
	}
	corpus, err := s.Data.Load()
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(corpus)
	if err != nil {
		return nil, err
	}
	if err := corpus.extent(plan).fits(plan.Settings); err != nil {
		return nil, err
	}
	silo := &fed.Silo{Name: plan.Silos[0], Facts: corpus.Silos[0].Facts, Declared: corpus.Declared, Progress: l.Progress}
	if err := s.drawSecret(silo); err != nil {
		return nil, err
	}
	if err := s.importRows(silo); err != nil {
		return nil, err
	}
	truth, err := graph.New(corpus.vocabulary(), silo.Facts)
	if err != nil {
		return nil, err
	}
	disclosed, err := silo.Preview(ctx, plan, truth.Entities)
	if err != nil {
		return nil, err
	}

	subject := &Subject{
		Name: "silo " + silo.Name + ", before it uploads", Plan: plan, Silos: []score.Silo{{Name: silo.Name, Truth: truth}},
		Synthetic: s.Data.Synthetic, Simulation: silo.Seeded,
		Caveats: []string{
			"The server is taken to get this silo's rows and edges unmixed. A union or a fusion may hide more, and all that another silo is sent derives from these and from the others' own.",
			"A real run draws other noise. The other silos' triples and the server's questions may help an attacker, and are not here.",
		},
		upload: func(string) (fed.Upload, error) { return disclosed.Upload, nil },
		lists: func() (*lists.Evidence, error) {
			return &lists.Evidence{
				Plan: plan, Entities: truth.Entities.Len(), Edges: disclosed.Edges, Uploads: []fed.Upload{disclosed.Upload}, Schema: schemaOf(corpus.Declared),
			}, nil
		},
	}
	subject.Fronts = []score.Front{{Target: score.TargetEmbeddings, Adversary: score.Server, Silo: silo.Name}}
	if plan.QA.NeedsNeighbours() {
		subject.Fronts = append(subject.Fronts, score.Front{Target: score.TargetCandidates, Adversary: score.Server, Silo: silo.Name})
	}
	if !plan.Declared {
		subject.Caveats = append(subject.Caveats, "The vocabulary is this silo's own names, so which entities it knows is not measured; a run would send them.")
	}
	if silo.Imported != nil {
		subject.Caveats = append(subject.Caveats, importCaveat(plan.KGE.Model))
	} else {
		subject.equip = func(twin *fed.Silo) error {
			twin.Declared, twin.Secret = silo.Declared, silo.Secret
			return nil
		}
	}
	return subject, nil
}

// alone turns a federation's settings, such as the server's config, into those of the one silo that they name.
func (s Settings) alone() (Settings, error) {
	if file := s.Data.Graph; file != "" && s.Data.Partition == "" && s.Data.Silos == nil {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		s.Data.Graph, s.Data.Silos = "", []string{name + "=" + file}
	}
	if len(s.Data.Silos) != 1 || s.Missing > 0 || s.Misaligned > 0 {
		return s, input.Errorf("a silo audits its own triples, as they are: give one --silo NAME=FILE; to audit a federation, train it and name the run with --run")
	}
	name, _, _ := strings.Cut(s.Data.Silos[0], "=")
	if sigma, named := s.Pipeline.Sigma.Each[name]; named {
		s.Pipeline.Sigma = fed.Sigma{All: sigma}
	}
	s.Pipeline.Fusion, s.Pipeline.Align = "concat", false
	s.Data.Train, s.Data.Dev, s.Data.Test = "", "", ""
	return s, s.Validate()
}
