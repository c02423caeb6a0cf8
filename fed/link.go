package fed

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A link is a party's connection to one peer. Everything that passes is entered
// in the party's View, and nothing that arrives is trusted.
type link struct {
	stream *stream
	peer   string
	view   *View
}

func (l link) send(m *wire.Message) error {
	l.view.record(l.peer, "sent", m)
	return l.stream.send(m)
}

func (l link) receive() (*wire.Message, error) {
	m, err := l.stream.receive()
	if err != nil {
		return nil, err
	}
	l.view.record(l.peer, "received", m)
	return m, nil
}

func (l link) request(kind wire.Request_Kind) error {
	return l.send(&wire.Message{Body: &wire.Message_Request{Request: &wire.Request{Kind: kind}}})
}

// ask sends a request and returns the first message of the reply.
func (l link) ask(kind wire.Request_Kind) (*wire.Message, error) {
	if err := l.request(kind); err != nil {
		return nil, err
	}
	return l.receive()
}

// sendChunks sends n items, size at a time, in one message or more.
func (l link) sendChunks(n, size int, chunk func(lo, hi int) *wire.Message) error {
	for lo := 0; lo == 0 || lo < n; lo += size {
		m := chunk(lo, min(n, lo+size))
		m.More = lo+size < n
		if err := l.send(m); err != nil {
			return err
		}
	}
	return nil
}

// receiveChunks hands take the first message and those that continue it, all of which must be of one kind.
func (l link) receiveChunks(m *wire.Message, kind string, take func(*wire.Message) error) (err error) {
	for {
		if err := expect(m, kind); err != nil {
			return err
		}
		if err := take(m); err != nil || !m.More {
			return err
		}
		if m, err = l.receive(); err != nil {
			return err
		}
	}
}

func expect(m *wire.Message, kind string) error {
	if kindOf(m) != kind {
		return fmt.Errorf("got %s where %s was due", kindOf(m), kind)
	}
	return nil
}

func kindOf(m *wire.Message) string {
	fields := m.ProtoReflect()
	if body := fields.WhichOneof(fields.Descriptor().Oneofs().ByName("body")); body != nil {
		return string(body.Name())
	}
	return "nothing"
}

// Limits on what a peer may send.
const (
	MaxEntities = graph.MaxEntities
	MaxEdges    = 200_000_000
	maxWidth    = 8192
)

func (l link) sendNames(names []string) error {
	return l.sendChunks(len(names), 2048, func(lo, hi int) *wire.Message {
		return &wire.Message{Body: &wire.Message_Names{Names: &wire.Names{Names: names[lo:hi]}}}
	})
}

func (l link) receiveNames(first *wire.Message) (names []string, err error) {
	err = l.receiveChunks(first, "names", func(m *wire.Message) error {
		chunk := m.GetNames().GetNames()
		for _, name := range chunk {
			if name == "" || strings.ContainsAny(name, "\r\n") {
				return fmt.Errorf("entity name %.80q is empty or has a line break", name)
			}
			if len(name) > graph.MaxName {
				return fmt.Errorf("entity name %.80q… is longer than %d bytes", name, graph.MaxName)
			}
		}
		if names = append(names, chunk...); len(names) > MaxEntities {
			return fmt.Errorf("more than %d entities", MaxEntities)
		}
		return nil
	})
	return names, err
}

func (l link) sendEdges(edges []graph.Edge) error {
	return l.sendChunks(len(edges), 1<<17, func(lo, hi int) *wire.Message {
		chunk := &wire.Edges{}
		for _, e := range edges[lo:hi] {
			chunk.Edges = append(chunk.Edges, uint64(e))
		}
		return &wire.Message{Body: &wire.Message_Edges{Edges: chunk}}
	})
}

func (l link) receiveEdges(first *wire.Message, entities int) (edges []graph.Edge, err error) {
	err = l.receiveChunks(first, "edges", func(m *wire.Message) error {
		for _, e := range m.GetEdges().GetEdges() {
			edges = append(edges, graph.Edge(e))
		}
		if len(edges) > MaxEdges {
			return fmt.Errorf("more than %d edges", MaxEdges)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return edges, checkEdges(edges, entities)
}

func checkEdges(edges []graph.Edge, entities int) error {
	for _, e := range edges {
		if a, b := e.Ends(); a < 0 || a >= b || int(b) >= entities {
			return fmt.Errorf("edge %d–%d is not a pair of the %d entities", a, b, entities)
		}
	}
	return nil
}

// rowsPerChunk keeps a message near one megabyte.
func rowsPerChunk(width int) int { return 1<<18/width + 1 }

// sendRows sends a whole matrix if ids is nil, and otherwise the rows with those ids.
func (l link) sendRows(rows matrix.Matrix, ids []int32) error {
	if ids != nil {
		rows = rows.Gather(ids)
	}
	return l.sendChunks(rows.Rows, rowsPerChunk(rows.Cols), func(lo, hi int) *wire.Message {
		chunk := &wire.Rows{Width: uint32(rows.Cols), Values: rows.Slice(lo, hi).Data}
		if ids != nil {
			chunk.Ids = ids[lo:hi]
		}
		return &wire.Message{Body: &wire.Message_Rows{Rows: chunk}}
	})
}

// receiveRows hands take the values that sendRows sent, a checked chunk at a time, and returns the rows' ids.
func (l link) receiveRows(first *wire.Message, entities int, take func(values []float32) error) (ids []int32, err error) {
	width, model, values := int(first.GetRows().GetWidth()), l.view.Plan.KGE, 0
	err = l.receiveChunks(first, "rows", func(m *wire.Message) error {
		chunk := m.GetRows()
		switch values += len(chunk.Values); {
		case width < 1 || width > maxWidth || int(chunk.Width) != width || len(chunk.Values)%width != 0:
			return fmt.Errorf("%d values are not rows of width %d (the limit is %d)", len(chunk.Values), chunk.Width, maxWidth)
		case width%(model.Width()/model.Dim) != 0:
			return fmt.Errorf("rows of width %d are not whole coordinates of %s", width, model.Model)
		case values > entities*width || len(ids)+len(chunk.Ids) > entities:
			return fmt.Errorf("more rows than the %d entities", entities)
		case !finite(chunk.Values):
			return errors.New("a row holds NaN or infinity")
		case !allBelow(entities, chunk.Ids):
			return fmt.Errorf("a row's id is not among the %d entities", entities)
		}
		ids = append(ids, chunk.Ids...)
		return take(chunk.Values)
	})
	if due := cmp.Or(len(ids), entities); err == nil && values != due*width {
		err = fmt.Errorf("got %d rows where %d were due", values/width, due)
	}
	return ids, err
}

func finite(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) })
}

// allBelow reports whether every id is one of so many entities.
func allBelow(entities int, lists ...[]int32) bool {
	return !slices.ContainsFunc(slices.Concat(lists...), func(id int32) bool { return id < 0 || int(id) >= entities })
}
