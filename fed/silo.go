package fed

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Silo is one organisation. Its facts, its secret and its relation vectors
// are in no message.
type Silo struct {
	Name  string
	Facts []graph.Fact
	// Pooled are facts that chains derived from all silos' triples together,
	// which only a simulation can do.
	Pooled []graph.Fact
	// Imported, unless nil, replaces the silo's own training.
	Imported *Imported
	// Secret is the source of the silo's initial rows, negatives and noise.
	Secret dp.Secret

	// Dir is the folder for the silo's View and its private records.
	Dir string
	// Stages, unless empty, is a private folder in which embeddings are kept for later runs.
	Stages   string
	Progress Progress
}

// A siloRun is a silo's state while it serves one plan.
type siloRun struct {
	*Silo
	server link
	graph  *graph.Graph // enriched
	report SiloReport

	rows     matrix.Matrix // the perturbed rows, with what came back applied
	returned []int32
}

// Serve answers the server's requests until it finishes the run.
func (s *Silo) Serve(ctx context.Context, conn Conn) (*SiloReport, error) {
	run := &siloRun{Silo: s, server: link{conn, "server", newView(s.Name, s.Dir)}}
	if err := run.serve(ctx); err != nil {
		return nil, fmt.Errorf("silo %s: %w", s.Name, err)
	}
	return &run.report, nil
}

func (r *siloRun) serve(ctx context.Context) error {
	if err := r.join(); err != nil {
		return err
	}
	for {
		m, err := r.server.receive()
		if err != nil {
			return err
		}
		if m.GetRequest().GetKind() == wire.Request_FINISH && r.graph != nil {
			return r.finish()
		}
		if err := r.handle(ctx, m); err != nil {
			return err
		}
	}
}

// join introduces the silo and takes the plan.
func (r *siloRun) join() error {
	if err := r.server.send(&wire.Message{Body: &wire.Message_Hello{Hello: &wire.Hello{Protocol: protocol, Silo: r.Name}}}); err != nil {
		return err
	}
	m, err := r.server.receive()
	if err != nil {
		return err
	}
	plan := &r.server.view.Plan
	if err := store.ParseYAML(m.GetPlan().GetYaml(), plan); err != nil {
		return fmt.Errorf("the server's plan is unreadable: %w", err)
	}
	if !plan.has(r.Name) {
		return fmt.Errorf("the server's plan is for silos %q", plan.Silos)
	}
	return plan.Validate()
}

// handle answers a message, if the plan allows it at this point.
func (r *siloRun) handle(ctx context.Context, m *wire.Message) error {
	plan, request, hasVocabulary := r.server.view.Plan, m.GetRequest().GetKind(), r.graph != nil
	switch {
	case request == wire.Request_NAMES && !hasVocabulary && !plan.Declared:
		return r.server.sendNames(graph.Entities(r.Facts).Names())
	case m.GetNames() != nil && !hasVocabulary:
		return r.takeVocabulary(m)
	case request == wire.Request_EDGES && hasVocabulary && plan.QA.NeedsNeighbours():
		return r.server.sendEdges(r.graph.Edges())
	case request == wire.Request_ROWS && hasVocabulary:
		return r.upload(ctx)
	case m.GetRows() != nil && r.rows.Data != nil:
		return r.takeRows(m)
	}
	return fmt.Errorf("the server sent %s (%s) out of turn", kindOf(m), request)
}

func (r *siloRun) takeVocabulary(first *wire.Message) error {
	names, err := r.server.receiveNames(first)
	if err != nil {
		return err
	}
	view := r.server.view
	if err := view.keepVocabulary(graph.NewVocabulary(names)); err != nil {
		return err
	}
	base, enriched, err := r.enrich(view.Plan, view.Entities)
	if err != nil {
		return err
	}
	r.graph = enriched
	r.report = SiloReport{Format: siloFormat, Relations: base.Relations.Len(), Triples: len(base.Triples), Enriched: len(enriched.Triples)}
	return nil
}

// upload sends the rows. They are perturbed once: a second request gets the same again.
func (r *siloRun) upload(ctx context.Context) (err error) {
	if r.rows.Data == nil {
		if r.rows, r.report.Training, err = r.release(ctx, r.server.view.Plan, r.graph); err != nil {
			return err
		}
	}
	return r.server.sendRows(r.rows, nil)
}

func (r *siloRun) takeRows(first *wire.Message) error {
	rows, ids, err := r.server.receiveRows(first, r.rows.Rows)
	if err != nil {
		return err
	}
	if rows.Cols != r.rows.Cols {
		return fmt.Errorf("rows of width %d came back for rows of width %d", rows.Cols, r.rows.Cols)
	}
	if ids == nil {
		r.rows, r.returned = rows, everyID(rows.Rows)
		return nil
	}
	for i, id := range ids {
		copy(r.rows.Row(int(id)), rows.Row(i))
	}
	r.returned = ids
	return nil
}

func everyID(n int) []int32 {
	ids := make([]int32, n)
	for i := range ids {
		ids[i] = int32(i)
	}
	return ids
}

func (r *siloRun) finish() error {
	view := r.server.view
	if r.returned != nil {
		if err := view.keepSome("returned", r.returned, r.rows.Gather(r.returned)); err != nil {
			return err
		}
	}
	if err := store.WriteJSON(view.path("silo.json"), r.report); err != nil {
		return err
	}
	return view.finish()
}
