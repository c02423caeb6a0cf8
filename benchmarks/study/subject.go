package study

import (
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

// A Subject is what the adversaries have, beside the truth to score them on. It
// comes from [Run.Subject], [Lab.Preview] or [Foreign.Open].
type Subject struct {
	Name   string
	Plan   fed.Plan
	Silos  []score.Silo
	Fronts []score.Front // every way in which the triples can leak
	// Synthetic says that the data are made up, and Simulation that the noise came from a seed.
	Synthetic, Simulation bool
	// Caveats say how the subject differs from a finished run.
	Caveats []string

	run    *Run // nil, like server, unless the subject is a run
	upload func(silo string) (fed.Upload, error)
	lists  func() (*lists.Evidence, error)
	server *fed.View
	// equip gives a silo the secret and the declaration that it trained with.
	// It is nil where the training cannot be repeated.
	equip func(*fed.Silo) error
}

// OpenSubject is [OpenRun] and then [Run.Subject].
func OpenSubject(dir string) (*Subject, error) {
	run, err := OpenRun(dir)
	if err != nil {
		return nil, err
	}
	return run.Subject()
}

// Subject opens the Views of a run that was trained on this machine.
func (r *Run) Subject() (*Subject, error) {
	view, err := fed.OpenView(ServerFolder(r.Dir))
	if err != nil {
		return nil, err
	}
	s := &Subject{
		Name: r.Dir, Plan: view.Plan, Fronts: fronts(view.Plan), run: r,
		Synthetic: r.Result.Synthetic, Simulation: r.Result.Simulation,
		server: view, upload: view.Upload,
	}
	declaration := sync.OnceValues(r.Settings.Data.Declaration)
	s.lists = func() (*lists.Evidence, error) {
		evidence, err := lists.Read(view)
		if err != nil {
			return nil, err
		}
		declared, err := declaration()
		evidence.Schema = schemaOf(declared)
		return evidence, err
	}
	for i, dir := range siloFolders(r.Dir, view.Plan) {
		if !exists(dir) {
			return nil, input.Errorf("%s is missing, and scoring an attack needs the silo's true triples; "+
				"use the whole folder that `fedpriv train` wrote, or let each silo run `fedpriv audit --silo NAME=FILE`", dir)
		}
		truth, err := siloTriples(dir)
		if err != nil {
			return nil, err
		}
		s.Silos = append(s.Silos, score.Silo{Name: view.Plan.Silos[i], Truth: truth})
	}
	if r.Settings.OnlySilo != "" && r.Settings.Data.Entities == "" {
		s.Caveats = append(s.Caveats, "The local-only baseline takes the names of all the graph's entities to be public.")
	}
	if r.Settings.Embeddings != nil {
		s.Caveats = append(s.Caveats, importCaveat(view.Plan.KGE.Model))
	} else {
		s.equip = func(silo *fed.Silo) (err error) {
			if view.Plan.DP.Mechanism != "none" {
				if silo.Declared, err = declaration(); err != nil {
					return err
				}
			}
			return silo.LoadSecret(SiloFolder(r.Dir, silo.Name))
		}
	}
	return s, nil
}

// QuestionsOnly runs the control that reads nothing but the server's questions.
// There is none unless the subject is a run whose vocabulary holds real names.
func (s *Subject) QuestionsOnly() ([]score.Result, error) {
	if s.server == nil || s.Plan.Align {
		return nil, nil
	}
	train, dev, test, err := s.run.Questions()
	if err != nil {
		return nil, err
	}
	return score.Questions(slices.Concat(train, dev, test), s.server.Entities, s.Silos), nil
}

// matrixBytes returns the size of one silo's rows.
func (s *Subject) matrixBytes() int64 { return s.Plan.MatrixBytes(s.Silos[0].Truth.Entities.Len()) }

// isSmall reports whether several silos' rows, and the attacks' copies of them, can be held at once.
func (s *Subject) isSmall() bool { return s.matrixBytes() <= 64<<20 }

// schemaOf returns what an attacker knows of the relations: all that is declared public.
func schemaOf(declared fed.Declaration) *fed.Declaration {
	if len(declared.Relations) == 0 {
		return nil
	}
	return &declared
}

// fronts lists who gets to see what of whose triples under a plan.
func fronts(plan fed.Plan) (all []score.Front) {
	add := func(target, adversary string) {
		for _, silo := range plan.Silos {
			if adversary != score.Insider(silo) {
				all = append(all, score.Front{Target: target, Adversary: adversary, Silo: silo})
			}
		}
	}
	if plan.Fusion == "secure" {
		add(score.TargetScores, score.Server)
	} else {
		add(score.TargetEmbeddings, score.Server)
	}
	if plan.QA.NeedsNeighbours() {
		add(score.TargetCandidates, score.Server)
	}
	for _, silo := range plan.Silos {
		for _, target := range score.InsiderTargets(plan) {
			add(target, score.Insider(silo))
		}
	}
	return all
}
