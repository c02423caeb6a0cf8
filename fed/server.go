package fed

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// A Server trains and scores a ranker on what the silos send it. It holds
// questions, and no triple.
type Server struct {
	Plan Plan
	// Entities is the public vocabulary, if the plan declares one.
	Entities         []string
	Train, Dev, Test []qa.Question
	// Secret is the source of the head's initial weights and of the order of questions.
	Secret dp.Secret

	// Dir is the folder for the server's View and model.
	Dir string
	// Stages, unless empty, is a folder in which encoded questions are kept for later runs.
	Stages   string
	Progress Progress
}

// An Outcome is what a run measured at the server.
type Outcome struct {
	View *View
	// DevRanks and TestRanks hold each question's rank, or qa.Miss.
	DevRanks, TestRanks []int
	Epochs              []Epoch
	// Strangers are the questions whose topic, or every answer, the vocabulary lacks.
	Strangers []Stranger
	// PaperBytes is the paper's formula for the traffic, 2·T·K·|E|·d·4.
	PaperBytes int64
	Seconds    Seconds
}

// An Epoch of the head, with the bytes that a run which stopped there would have moved.
type Epoch struct {
	qa.Epoch
	Bytes int64 `json:"bytes"`
}

// Seconds are the wall times of a run's stages.
type Seconds struct {
	KGE        float64 `json:"kge"`
	Encode     float64 `json:"encode"`
	Candidates float64 `json:"candidates"`
	QA         float64 `json:"qa"`
	Total      float64 `json:"total"`
}

type serverRun struct {
	*Server
	Outcome
	silos []link
	// rowBytes is the size of all silos' matrices together.
	rowBytes int64
}

// Run conducts a run over one connection for each silo, in the plan's order.
func (s *Server) Run(ctx context.Context, conns []Conn) (*Outcome, error) {
	if err := s.Plan.Validate(); err != nil {
		return nil, err
	}
	if len(conns) != len(s.Plan.Silos) {
		return nil, fmt.Errorf("%d connections for %d silos", len(conns), len(s.Plan.Silos))
	}
	r := &serverRun{Server: s, Outcome: Outcome{View: newView("server", s.Dir)}}
	r.View.Plan = s.Plan
	for i, conn := range conns {
		r.silos = append(r.silos, link{conn, s.Plan.Silos[i], r.View})
	}
	var questions *questionSets
	stages := []struct {
		seconds *float64
		run     func() error
	}{
		// Encoding comes first, so that a missing model is found before a silo has worked.
		{&r.Seconds.Encode, func() (err error) { questions, err = r.encode(ctx); return err }},
		{&r.Seconds.Candidates, r.greet},
		{&r.Seconds.Candidates, r.agreeVocabulary},
		{&r.Seconds.Candidates, func() (err error) { r.Strangers, err = questions.link(r.View.Entities); return err }},
		{&r.Seconds.Candidates, r.unite},
		{&r.Seconds.KGE, r.collectRows},
		{&r.Seconds.QA, func() error { return r.trainAndScore(ctx, questions) }},
	}
	for _, stage := range stages {
		start := time.Now()
		if err := stage.run(); err != nil {
			return nil, err
		}
		*stage.seconds += time.Since(start).Seconds()
	}
	if err := r.each(func(_ int, silo link) error { return silo.request(wire.Request_FINISH) }); err != nil {
		return nil, err
	}
	return &r.Outcome, r.View.finish()
}

// each talks to all the silos at once.
func (r *serverRun) each(talk func(i int, silo link) error) error {
	var group errgroup.Group
	for i, silo := range r.silos {
		group.Go(func() error {
			if err := talk(i, silo); err != nil {
				return fmt.Errorf("silo %s: %w", silo.peer, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *serverRun) greet() error {
	plan, err := yaml.Marshal(r.Plan)
	if err != nil {
		return err
	}
	return r.each(func(_ int, silo link) error {
		m, err := silo.receive()
		if err != nil {
			return err
		}
		if hello := m.GetHello(); hello.GetProtocol() != protocol || hello.GetSilo() != silo.peer {
			return fmt.Errorf("it calls itself %q and speaks protocol %d; this server speaks %d", hello.GetSilo(), hello.GetProtocol(), protocol)
		}
		return silo.send(&wire.Message{Body: &wire.Message_Plan{Plan: &wire.Plan{Yaml: plan}}})
	})
}

func (r *serverRun) agreeVocabulary() error {
	names := r.Entities
	if !r.Plan.Declared {
		own := make([][]string, len(r.silos))
		err := r.each(func(i int, silo link) error {
			first, err := silo.ask(wire.Request_NAMES)
			if err != nil {
				return err
			}
			if own[i], err = silo.receiveNames(first); err != nil {
				return err
			}
			return store.WriteLines(r.View.path("names", silo.peer+".txt"), own[i])
		})
		if err != nil {
			return err
		}
		names = slices.Concat(own...)
	}
	if err := r.View.keepVocabulary(graph.NewVocabulary(names)); err != nil {
		return err
	}
	return r.each(func(_ int, silo link) error { return silo.sendNames(r.View.Entities.Names()) })
}

func (r *serverRun) unite() error {
	if !r.Plan.QA.NeedsNeighbours() {
		return nil
	}
	lists := make([][]graph.Edge, len(r.silos))
	err := r.each(func(i int, silo link) error {
		first, err := silo.ask(wire.Request_EDGES)
		if err != nil {
			return err
		}
		if lists[i], err = silo.receiveEdges(first, r.View.Entities.Len()); err != nil {
			return err
		}
		return r.View.keepEdges(filepath.Join("edges", silo.peer+".tsv"), lists[i])
	})
	if err != nil {
		return err
	}
	return r.View.keepEdges(unionFile, graph.Union(lists...))
}

func (r *serverRun) collectRows() error {
	sizes := make([]int64, len(r.silos))
	err := r.each(func(i int, silo link) error {
		rows, err := r.askRows(silo)
		if err != nil {
			return err
		}
		sizes[i] = 4 * int64(len(rows.Data))
		return r.View.keepUpload(silo.peer, rows)
	})
	for _, size := range sizes {
		r.rowBytes += size
	}
	return err
}

func (r *serverRun) askRows(silo link) (matrix.Matrix, error) {
	first, err := silo.ask(wire.Request_ROWS)
	if err != nil {
		return matrix.Matrix{}, err
	}
	rows, ids, err := silo.receiveRows(first, r.View.Entities.Len())
	if err == nil && ids != nil {
		err = errors.New("it sent some rows where all were due")
	}
	return rows, err
}
