package fed

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// This file is secure fusion: each silo keeps its rows and its qa.Columns, and
// the server gets only the sums that a qa.Scorer returns.

// secureScorer is the server's side.
type secureScorer struct{ *council }

func (s secureScorer) Score(q qa.Queries) (qa.Products, error) {
	queries := &wire.Queries{Hidden: q.Hidden.Data, Topics: q.Topics, Candidates: slices.Concat(q.Candidates...)}
	for _, list := range q.Candidates {
		queries.Counts = append(queries.Counts, int32(len(list)))
	}
	dots := dotCount(q, s.view.Entities.Len())
	total, err := s.askSum(&wire.Message{Body: &wire.Message_Queries{Queries: queries}}, dots+len(q.Topics))
	return qa.Products{Dots: total[:dots], Squares: total[dots:]}, err
}

// dotCount returns how many products the queries ask for.
func dotCount(q qa.Queries, entities int) (count int) {
	if q.Candidates == nil {
		return len(q.Topics) * entities
	}
	for _, list := range q.Candidates {
		count += len(list)
	}
	return count
}

func (s secureScorer) Backward(pushes []qa.Push) (matrix.Matrix, float32, error) {
	m := new(wire.Pushes)
	for _, p := range pushes {
		m.Up, m.Down, m.Dot, m.Square = append(m.Up, p.Up), append(m.Down, p.Down), append(m.Dot, p.Dot), append(m.Square, p.Square)
	}
	width := s.view.Plan.QA.Hidden2
	n := len(pushes) * width
	total, err := s.askSum(&wire.Message{Body: &wire.Message_Pushes{Pushes: m}}, n+1)
	return matrix.Matrix{Rows: len(pushes), Cols: width, Data: total[:n]}, total[n], err
}

func (s secureScorer) askSum(m *wire.Message, values int) ([]float32, error) {
	total := make([]float32, values)
	if err := s.broadcast(m); err != nil {
		return total, err
	}
	if err := s.sum(total, securesum.Wide); err != nil {
		return total, err
	}
	return total, s.view.keepRound(serverLimits, m, total)
}

func (s secureScorer) Step(rate, scale float32) error {
	return s.broadcast(&wire.Message{Body: &wire.Message_Step{Step: &wire.Step{Rate: rate, Scale: scale}}})
}

func (s secureScorer) Keep() error    { return s.start(&wire.Request{Kind: wire.Request_KEEP}) }
func (s secureScorer) Restore() error { return s.start(&wire.Request{Kind: wire.Request_RESTORE}) }

// ownColumns are a silo's side.
type ownColumns struct {
	*qa.Columns
	// scored is the number of queries that await their pushes, and pushed says that a gradient awaits its step.
	scored int
	pushed bool
}

const (
	columnsFile = "columns.safetensors"
	// The columns are kept with the hash of the messages that made them, so that
	// silos which were trained apart cannot have their answers summed later.
	transcriptFile = "transcript.txt"
)

func (r *siloRun) newColumns() {
	r.columns = &ownColumns{Columns: qa.NewColumns("columns", r.plan.QA, r.rows, learn.Fork(r.Secret.Derive("columns").Rand()))}
}

func (r *siloRun) startColumns(ctx context.Context) error {
	if err := r.release(ctx); err != nil {
		return err
	}
	normalize(r.rows)
	if err := r.view.keepUpload(sentName, r.rows); err != nil {
		return err
	}
	r.newColumns()
	return r.server.request(wire.Request_COLUMNS)
}

func (r *siloRun) serveColumns(m *wire.Message) error {
	if err := r.witness(m); err != nil {
		return err
	}
	c, request, step := r.columns, m.GetRequest().GetKind(), m.GetStep()
	switch {
	case m.GetQueries() != nil:
		return r.score(m)
	case r.plan.Answering:
		return outOfTurn(m)
	case m.GetPushes() != nil && c.scored > 0:
		return r.backward(m)
	case step != nil && c.pushed && finite([]float32{step.Rate, step.Scale}):
		c.pushed = false
		c.Step(step.Rate, step.Scale)
	case request == wire.Request_KEEP:
		c.Keep()
	case request == wire.Request_RESTORE:
		c.Restore()
	default:
		return outOfTurn(m)
	}
	return nil
}

var errMisshapen = errors.New("the server's message is misshapen, or holds NaN")

func queriesOf(m *wire.Queries, width, entities int) (qa.Queries, error) {
	const mostScores = 1 << 29
	n := len(m.Topics)
	q := qa.Queries{Hidden: matrix.Matrix{Rows: n, Cols: width, Data: m.Hidden}, Topics: m.Topics}
	rest := m.Candidates
	for _, count := range m.Counts {
		if count < 0 || int(count) > len(rest) {
			return q, errMisshapen
		}
		q.Candidates, rest = append(q.Candidates, rest[:count]), rest[count:]
	}
	if everyone := q.Candidates == nil; n == 0 || len(m.Hidden) != n*width || len(rest) > 0 ||
		everyone && n*entities > mostScores || !everyone && len(q.Candidates) != n ||
		!finite(m.Hidden) || !allBelow(entities, m.Topics, m.Candidates) {
		return q, errMisshapen
	}
	return q, nil
}

// pushesOf reads the pushes for n queries.
func pushesOf(m *wire.Pushes, n, entities int) ([]qa.Push, error) {
	if len(m.Up) != n || len(m.Down) != n || len(m.Dot) != n || len(m.Square) != n ||
		!finite(m.Dot) || !finite(m.Square) || !allBelow(entities, m.Up, m.Down) {
		return nil, errMisshapen
	}
	pushes := make([]qa.Push, n)
	for i := range pushes {
		pushes[i] = qa.Push{Up: m.Up[i], Down: m.Down[i], Dot: m.Dot[i], Square: m.Square[i]}
	}
	return pushes, nil
}

func (r *siloRun) score(m *wire.Message) error {
	q, err := queriesOf(m.GetQueries(), r.plan.QA.Hidden2, r.rows.Rows)
	if err != nil {
		return err
	}
	if err := r.view.keepRound(siloLimits, m, nil); err != nil {
		return err
	}
	products := r.columns.Score(q)
	r.columns.scored, r.columns.pushed = len(q.Topics), false
	return r.contribute(slices.Concat(products.Dots, products.Squares), securesum.Wide)
}

func (r *siloRun) backward(m *wire.Message) error {
	pushes, err := pushesOf(m.GetPushes(), r.columns.scored, r.rows.Rows)
	if err != nil {
		return err
	}
	if err := r.view.keepRound(siloLimits, m, nil); err != nil {
		return err
	}
	hidden, squaredLength := r.columns.Backward(pushes)
	r.columns.scored, r.columns.pushed = 0, true
	return r.contribute(slices.Concat(hidden.Data, []float32{squaredLength}), securesum.Wide)
}

func (r *siloRun) columnTensors() store.Tensors {
	tensors := store.Tensors{rowsKey: r.rows}
	r.columns.Export(tensors)
	return tensors
}

func (r *siloRun) keepColumns() error {
	return errors.Join(
		store.WriteTensors(r.view.path(columnsFile), r.columnTensors()),
		store.WriteLines(r.view.path(transcriptFile), []string{r.transcript}),
	)
}

// FirstRows returns, from a silo's View, the rows that it answered secure fusion's
// first query with. Tuning blurs them, and a server can probe before it tunes.
func (v *View) FirstRows() (Upload, error) {
	stored, err := matrix.ReadFile(v.rowsPath(sentName))
	return Upload{v.Party, v.Plan.KGE.Model, stored[rowsKey]}, err
}

func (r *siloRun) loadColumns() error {
	stored, err := matrix.ReadFile(r.view.path(columnsFile))
	transcript, errTranscript := store.ReadLines(r.view.path(transcriptFile))
	if err := errors.Join(err, errTranscript); err != nil {
		return err
	}
	r.rows, r.transcript = stored[rowsKey], strings.Join(transcript, "")
	r.newColumns()
	return learn.Import(r.columnTensors(), stored)
}
