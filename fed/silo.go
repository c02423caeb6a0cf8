package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/fedpriv/fedpriv/crypto/align"
	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Silo is one organisation. Its facts, its secret and its relation vectors
// are in no message. Run it with [Silo.Join], or beside its server with [Simulate].
type Silo struct {
	Name  string
	Facts []graph.Fact
	// Declared is the public vocabulary, if there is one.
	Declared Declaration
	// Pooled are facts that chains derived from all silos' triples together,
	// which only a simulation can do.
	Pooled []graph.Fact
	// Imported, unless nil, replaces the silo's own training.
	Imported *Imported
	// Secret is the source of the silo's initial rows, negatives and noise.
	Secret dp.Secret
	// Seeded says that the secret comes from a seed. The server is told that much.
	Seeded bool

	// Stages, unless empty, is a private folder in which embeddings are kept for later runs.
	Stages   string
	Progress Progress
}

// A siloRun is a silo's state during one attempt at a run.
type siloRun struct {
	Silo
	keeper      *keeper
	credentials *certs.Credentials
	server      link
	view        *View
	plan        Plan
	report      SiloReport

	session    *securesum.Session
	sums       int    // how many terms have been masked, which makes each label new
	transcript string // see witness
	scratch    []byte
	responders map[string]rounds.Responder
	aligned    *align.Silo
	names      []string // of the silo's own entities, in order

	source   *source       // nil until there is a vocabulary
	rows     matrix.Matrix // the released rows, with what came back applied
	spent    bool          // the rows were uploaded and dropped
	returned []int32
	columns  *ownColumns
}

func (s Silo) join(ctx context.Context, route Route, k *keeper) (report *SiloReport, err error) {
	attempts := 0
	err = route.visit(ctx, func(stream *stream) error {
		r := &siloRun{Silo: s, keeper: k, credentials: route.Credentials, view: newView(s.Name), responders: map[string]rounds.Responder{}}
		r.server, report = link{stream, "server", r.view}, &r.report
		err := r.serve(stream.ctx)
		if r.plan.Run != "" {
			attempts++
		}
		if _, lost := errors.AsType[lostPeer](context.Cause(stream.ctx)); err != nil && lost && attempts >= maxAttempts {
			err = fmt.Errorf("the run broke off %d times, last with: %s", attempts, explainStatus(context.Cause(stream.ctx)))
		}
		said, refused := errors.AsType[refusal](err)
		if err == nil || refused && r.server.send(&wire.Message{Body: &wire.Message_Refusal{Refusal: string(said)}}) == nil {
			// Hanging up before the server does could lose the last message.
			select {
			case <-stream.ctx.Done():
			case <-time.After(pingTimeout):
			}
		}
		var failure any
		if err != nil {
			failure = err.Error()
		}
		return cmp.Or(k.note(r.plan.Run, "ended", map[string]any{"error": failure, "traffic": r.view.Traffic}), err)
	})
	return report, err
}

func (r *siloRun) serve(ctx context.Context) error {
	if err := r.takePlan(); err != nil {
		return err
	}
	for {
		m, err := r.server.receive()
		if err != nil {
			return err
		}
		if m.GetRequest().GetKind() == wire.Request_FINISH && r.view.Entities != nil {
			if err := r.finish(); err != nil {
				return err
			}
			return r.server.send(&wire.Message{Body: &wire.Message_Request{Request: &wire.Request{Kind: wire.Request_FINISH, Seeded: r.Seeded}}})
		}
		if err := r.handle(ctx, m); err != nil {
			return err
		}
	}
}

func (r *siloRun) takePlan() error {
	if err := r.server.send(&wire.Message{Body: &wire.Message_Hello{Hello: &wire.Hello{Protocol: protocol, Silo: r.Name}}}); err != nil {
		return err
	}
	m, err := r.server.receive()
	if err != nil {
		return err
	}
	if err := cmp.Or(store.ParseYAML(m.GetPlan(), &r.plan), r.plan.Validate(), r.plan.checkRun(r.Name)); err != nil {
		return fmt.Errorf("the server's plan is not valid: %w", err)
	}
	r.view.Plan, r.view.dir = r.plan, r.keeper.folder(r.plan.Run)
	if err := r.keeper.note(r.plan.Run, "plan received", string(m.GetPlan())); err != nil {
		return err
	}
	if err := r.keeper.admit(r.plan, r.Name); err != nil {
		return err
	}
	if r.plan.Answering {
		return r.reopen()
	}
	if _, err := os.Stat(r.view.path(viewFile)); err == nil {
		return fmt.Errorf("the server's plan reuses the id of the finished run %s", r.plan.Run)
	}
	r.names = graph.Entities(r.Facts).Names()
	return r.checkPlan(r.plan)
}

// handle answers a message, if the plan allows it at this point. Whatever leaves
// the silo leaves through here, so the policy that passed the plan covers it.
func (r *siloRun) handle(ctx context.Context, m *wire.Message) error {
	plan, request, kind := r.plan, m.GetRequest().GetKind(), kindOf(m)
	hasVocabulary, training, hasKeys := r.view.Entities != nil, r.source != nil, r.session != nil
	lists := training && plan.QA.NeedsNeighbours()
	switch {
	case request == wire.Request_KEYS:
		return r.startKeys()
	case request == wire.Request_ALIGNMENT && plan.Align && hasKeys && r.aligned == nil:
		return r.startAlignment()
	case request == wire.Request_UNION && lists && unions[plan.Union] != nil && hasKeys:
		return r.startUnion(ctx, int(m.GetRequest().GetCapacity()))
	case r.responders[kind] != nil:
		return r.respond(kind, m)
	case request == wire.Request_NAMES && !hasVocabulary && !plan.Declared:
		return r.sendNames()
	case kind == "names" && !hasVocabulary:
		return r.takeVocabulary(m)
	case request == wire.Request_EDGES && lists && plan.Union == "plain":
		return r.sendEdges(ctx)
	case request == wire.Request_ROWS && training && !r.spent && (plan.Fusion == "concat" || len(r.returned) == r.view.Entities.Len()):
		return r.upload(ctx) // under another fusion, only to echo a whole matrix of the server's
	case request == wire.Request_MEAN && training && plan.Fusion == "mean" && hasKeys && r.rows.Data == nil && !r.spent:
		return r.contributeToMean(ctx)
	case kind == "rows" && r.rows.Data != nil && plan.ReturnsRows():
		return r.takeRows(m)
	case request == wire.Request_COLUMNS && training && plan.Fusion == "secure" && r.columns == nil:
		return r.startColumns(ctx)
	case r.columns != nil && hasKeys:
		return r.serveColumns(m)
	}
	return outOfTurn(m)
}

func outOfTurn(m *wire.Message) error {
	if request := m.GetRequest(); request != nil {
		return fmt.Errorf("the server asked for %s out of turn", request.Kind)
	}
	return fmt.Errorf("the server sent %s out of turn", kindOf(m))
}

// sending logs a release before it happens.
func (r *siloRun) sending(what string) error { return r.keeper.note(r.plan.Run, "sending", what) }

func (r *siloRun) finish() error {
	if r.plan.Answering {
		return nil
	}
	var errs []error
	if r.returned != nil {
		errs = append(errs, r.view.keepSome(returnedName, r.returned, r.rows.Gather(r.returned)))
	}
	if r.columns != nil {
		errs = append(errs, r.keepColumns())
	}
	if r.plan.Align {
		errs = append(errs, store.WriteLines(r.view.path(ownNamesFile), r.names))
	}
	r.report.Format, r.report.Dir = siloFormat, r.view.dir
	r.report.Relations, r.report.Triples, r.report.Training = r.source.base.Relations.Len(), len(r.source.base.Triples), r.source.training
	return cmp.Or(errors.Join(errs...), r.view.keepTriples(r.source.base), store.WriteJSON(r.view.path("silo.json"), r.report), r.view.finish())
}

// A SiloReport holds a silo's counts and timings. They stay with the silo.
type SiloReport struct {
	Format    int      `json:"format"`
	Dir       string   `json:"-"` // of the run's View
	Relations int      `json:"relations"`
	Triples   int      `json:"triples"`
	Training  Training `json:"training"`
}

const siloFormat = 1
