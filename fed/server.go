package fed

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed/wire"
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
	Seconds   Seconds
}

// PaperBytes is the paper's formula for the traffic, 2·T·K·|E|·d·4.
func (o *Outcome) PaperBytes() int64 {
	plan := o.View.Plan
	return 2 * int64(len(o.Epochs)*len(plan.Silos)) * int64(o.View.Entities.Len()) * int64(plan.KGE.Width()) * 4
}

// An Epoch of the head, with the bytes that had moved by its end.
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

// A serverRun is the server's state during one attempt at a run.
type serverRun struct {
	*Server
	*council
	Outcome
	questions *questionSets
}

// Run conducts a run with the silos that join it at the venue.
func (s *Server) Run(ctx context.Context, venue Venue) (outcome *Outcome, err error) {
	if err := s.Plan.Validate(); err != nil {
		return nil, err
	}
	// Encoding comes first, so that a missing model is found before a silo has worked.
	start := time.Now()
	questions, err := s.encode(ctx)
	if err != nil {
		return nil, err
	}
	encoding := time.Since(start).Seconds()
	err = venue.host(ctx, s.Plan.Silos, func(m meeting) error {
		r := &serverRun{Server: s, questions: questions}
		r.Seconds.Encode, outcome = encoding, &r.Outcome
		return r.attempt(m)
	})
	return outcome, err
}

func (r *serverRun) attempt(m meeting) error {
	r.View = newView("server")
	r.View.Plan, r.View.dir = r.Plan, r.Dir
	r.View.Plan.Run = rand.Text()
	for _, stage := range []struct {
		seconds *float64
		run     func() error
	}{
		{&r.Seconds.Candidates, func() (err error) { r.council, err = convene(m, r.View); return err }},
		{&r.Seconds.Candidates, func() error { return r.agreeVocabulary(r.Entities) }},
		{&r.Seconds.Candidates, r.linkQuestions},
		{&r.Seconds.Candidates, func() error { return r.unite() }},
		{&r.Seconds.KGE, func() error { return r.collectRows() }},
		{&r.Seconds.QA, r.trainAndScore},
	} {
		start := time.Now()
		if err := stage.run(); err != nil {
			return err
		}
		*stage.seconds += time.Since(start).Seconds()
	}
	if err := r.await(wire.Request_FINISH); err != nil {
		return err
	}
	return r.View.finish()
}
