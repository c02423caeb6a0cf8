package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// An Answerer is the server of a finished run, taken up again to answer any
// number of questions. It is safe for concurrent use.
type Answerer struct {
	// Neighbours are the united lists; nil if every entity is a candidate.
	Neighbours *graph.Neighbours

	view    *View
	encoder *sharedEncoder
	names   *knownNames

	// One goroutine owns the council and the ranker, and does the errands in turn.
	council council
	ranker  qa.Ranker
	errands chan *errand
	pending *errand // cut short by the loss of a silo, and to be done again
	closing chan struct{}
	ended   chan struct{}
	failure error // set before ended is closed
}

type errand struct {
	work func() error
	done chan struct{}
}

// A Summons brings a run's silos to a venue, and calls conduct with it.
type Summons func(ctx context.Context, conduct func(context.Context, Venue) error) error

// NeedsSilos reports whether answering takes the silos, which hold the rows
// under secure fusion and the names under alignment.
func (p Plan) NeedsSilos() bool { return p.Fusion == "secure" || p.Align }

// Answerer loads the model of the run whose server had this View. If the plan
// needs the silos they are summoned, once, and stay until it is closed.
func (v *View) Answerer(ctx context.Context, encoders *Encoders, summon Summons) (*Answerer, error) {
	v = &View{Plan: v.Plan, Entities: v.Entities, dir: v.dir} // the run's own stays as it was
	v.Plan.Answering = true
	a := &Answerer{view: v, council: council{view: v}, errands: make(chan *errand), closing: make(chan struct{}), ended: make(chan struct{})}
	var err error
	if a.names, err = v.knownNames(); err != nil {
		return nil, err
	}
	opened := make(chan error, 1)
	go func() {
		var err error
		a.encoder, err = encoders.open(ctx, v.Plan.Settings)
		opened <- err
	}()
	if err := cmp.Or(a.loadRanker(), <-opened); err != nil {
		return nil, err
	}
	// Only the wait for the silos ends with ctx. Once met, they are owed a proper farewell.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, end)
	go func() {
		defer close(a.ended)
		defer end()
		if v.Plan.NeedsSilos() {
			a.failure = summon(life, a.host)
		} else {
			a.failure = a.serve(life)
		}
	}()
	// The first errand is done once the silos have been met.
	err = a.send(ctx, func() error { return nil })
	if !detach() || err != nil {
		return nil, cmp.Or(a.Close(), err, ctx.Err())
	}
	return a, nil
}

func (a *Answerer) loadRanker() error {
	known, err := a.council.knowledge()
	if err != nil {
		return err
	}
	for i, rows := range known.Rows {
		if a.view.Plan.QA.TunesRows() {
			err = cmp.Or(err, a.view.applySome(tunedName(i), rows))
		}
	}
	weights, errWeights := matrix.ReadFile(a.view.path(weightsFile))
	if err := cmp.Or(err, errWeights); err != nil {
		return err
	}
	a.Neighbours = known.Neighbours
	a.ranker, err = qa.LoadRanker(a.view.Plan.QA, known, weights)
	return err
}

func (a *Answerer) host(ctx context.Context, venue Venue) error {
	return venue.host(ctx, a.view.Plan.Silos, func(m meeting) error {
		c, err := convene(m, a.view)
		if err != nil {
			return err
		}
		a.council = *c
		if err := a.serve(m.ctx); err != nil {
			return err
		}
		return c.await(wire.Request_FINISH)
	})
}

// serve does errands until the Answerer is closed. Only talking to a silo can
// fail, and that ends the meeting.
func (a *Answerer) serve(ctx context.Context) error {
	for {
		if a.pending == nil {
			select {
			case a.pending = <-a.errands:
			case <-a.closing:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		if err := a.pending.work(); err != nil {
			return err
		}
		close(a.pending.done)
		a.pending = nil
	}
}

func (a *Answerer) send(ctx context.Context, work func() error) error {
	e := &errand{work, make(chan struct{})}
	select {
	case a.errands <- e:
	case <-ctx.Done():
		return ctx.Err()
	case <-a.ended:
	}
	select {
	case <-e.done:
		return nil
	case <-a.ended:
		return cmp.Or(a.failure, errors.New("the run has been closed"))
	}
}

// Close sends the silos home. It must be called once.
func (a *Answerer) Close() error {
	close(a.closing)
	<-a.ended
	return a.failure
}

// A Reply is what the ranker made of one question.
type Reply struct {
	qa.Scores
	// Walks is nil unless the ranker scores walks.
	Walks *qa.Walks
	// Tokens is how many of the question's tokens the encoder read.
	Tokens int
}

// Answer scores the candidates of a question whose topic has been found.
func (a *Answerer) Answer(ctx context.Context, q qa.Question, topic int32) (reply Reply, err error) {
	vectors, err := a.encoder.tokens(ctx, a.view.Plan.Settings, q)
	if err != nil {
		return reply, err
	}
	if reply.Tokens = vectors.Rows; !a.view.Plan.QA.ReadsTokens() {
		vectors = vectors.Slice(0, 1)
	}
	err = a.send(ctx, func() (err error) {
		reply.Scores, reply.Walks, err = qa.Explain(a.ranker, qa.Example{Vectors: vectors, Topic: topic})
		return err
	})
	return reply, err
}

// reopen is a silo's side: it takes up a finished run again, to answer under the same plan.
func (r *siloRun) reopen() error {
	past, err := OpenView(r.view.dir)
	if err != nil {
		return fmt.Errorf("the server wants answers from run %s: %w", r.plan.Run, err)
	}
	past.Plan.Answering = true
	was, errWas := store.Digest(past.Plan)
	is, errIs := store.Digest(r.plan)
	if was != is {
		return errors.Join(errWas, errIs, fmt.Errorf("the server's plan is not that of run %s", r.plan.Run))
	}
	r.view.Entities = past.Entities
	if r.plan.Align {
		if r.names, err = store.ReadLines(past.path(ownNamesFile)); err != nil {
			return err
		}
	}
	if r.plan.Fusion != "secure" {
		return nil
	}
	return cmp.Or(r.loadColumns(), r.sending("sums of scores, to answer a question"))
}
