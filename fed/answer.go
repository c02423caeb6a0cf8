package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// A Reply is a finished run's answer to a question.
type Reply struct {
	Topic      string   `json:"topic"`
	Candidates int      `json:"candidates"`
	Answers    []Answer `json:"answers"`
}

// An Answer is one of the best candidates.
type Answer struct {
	Entity string  `json:"entity"`
	Score  float32 `json:"score"`
}

// NeedsSilos reports whether answering takes the silos, which hold the rows
// under secure fusion and the names under alignment.
func (p Plan) NeedsSilos() bool { return p.Fusion == "secure" || p.Align }

// Answer returns the top answers of the run whose server had this View. The
// silos are met at the venue only if the plan needs them.
func (v *View) Answer(ctx context.Context, q qa.Question, top int, venue Venue) (reply *Reply, err error) {
	vectors, _, err := v.Plan.encode(ctx, []qa.Question{q}, nil)
	if err != nil {
		return nil, err
	}
	if !v.Plan.NeedsSilos() {
		return (&council{view: v}).answer(q, vectors, top)
	}
	v.Plan.Answering = true
	err = venue.host(ctx, v.Plan.Silos, func(m meeting) error {
		c, err := convene(m, v)
		if err != nil {
			return err
		}
		if reply, err = c.answer(q, vectors, top); err != nil {
			return err
		}
		return c.await(wire.Request_FINISH)
	})
	return reply, err
}

func (c *council) answer(q qa.Question, vectors matrix.Matrix, top int) (*Reply, error) {
	spelt, err := c.spell([]string{q.Topic})
	if err != nil {
		return nil, err
	}
	topic, known := c.view.Entities.ID(spelt[0])
	if !known {
		return nil, input.Errorf("topic %q is not in the graph; check its spelling and case", q.Topic)
	}
	ranker, err := c.trainedRanker()
	if err != nil {
		return nil, err
	}
	scored, err := ranker.Score([]qa.Example{{Vectors: vectors, Topic: topic}})
	if err != nil {
		return nil, err
	}
	scores := scored[0]
	order := everyID(len(scores.Values))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(scores.Values[b], scores.Values[a]) })
	var entries []string
	for _, i := range order[:min(top, len(order))] {
		entries = append(entries, c.view.Entities.Names()[scores.Candidates[i]])
	}
	names, err := c.resolve(entries)
	reply := &Reply{Topic: q.Topic, Candidates: len(order)}
	for i, name := range names {
		reply.Answers = append(reply.Answers, Answer{name, scores.Values[order[i]]})
	}
	return reply, err
}

func (c *council) trainedRanker() (qa.Ranker, error) {
	known, err := c.knowledge()
	if err != nil {
		return nil, err
	}
	for i, rows := range known.Rows {
		if c.view.Plan.QA.TunesRows() {
			err = cmp.Or(err, c.view.applySome(tunedName(i), rows))
		}
	}
	weights, errWeights := matrix.ReadFile(c.view.path(weightsFile))
	if err := cmp.Or(err, errWeights); err != nil {
		return nil, err
	}
	return qa.LoadRanker(c.view.Plan.QA, known, weights)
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
