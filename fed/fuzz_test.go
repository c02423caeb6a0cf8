package fed

import (
	"bufio"
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/crypto/union"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A script is a peer that sends length-prefixed messages, and ignores the replies.
type script struct{ *bufio.Reader }

func (script) Send(*wire.Message) error { return nil }

func (s script) Recv() (*wire.Message, error) {
	m := new(wire.Message)
	err := protodelim.UnmarshalFrom(s, m)
	if r := m.GetRequest(); r.GetCapacity() <= union.MaxCapacity && r.GetCapacity() > 1000 {
		r.Capacity = 1000 // larger ones are valid, and only slow
	}
	return m, err
}

func scriptOf(t testing.TB, messages ...*wire.Message) []byte {
	var b bytes.Buffer
	for _, m := range messages {
		_, err := protodelim.MarshalTo(&b, m)
		require.NoError(t, err)
	}
	return b.Bytes()
}

func scriptedLink(t *testing.T, messages []byte, plan Plan) link {
	l := link{newStream(t.Context(), script{bufio.NewReader(bytes.NewReader(messages))}), "peer", newView("a")}
	l.view.Plan = plan
	return l
}

func rowsMessage(width uint32, values int, ids ...int32) *wire.Message {
	return &wire.Message{Body: &wire.Message_Rows{Rows: &wire.Rows{Width: width, Values: make([]float32, values), Ids: ids}}}
}

func namesMessage(names ...string) *wire.Message {
	return &wire.Message{Body: &wire.Message_Names{Names: &wire.Names{Names: names}}}
}

func FuzzSilo(f *testing.F) {
	plans := [][]func(*Plan){{plainUnion}, {fusion("mean")}, {fusion("secure")}, {aligned}}
	vocabulary, columns := namesMessage("x", "y", "z"), request(wire.Request_COLUMNS)
	query := func(counts []int32, candidates ...int32) *wire.Message {
		return &wire.Message{Body: &wire.Message_Queries{Queries: &wire.Queries{Hidden: make([]float32, 8), Topics: []int32{1}, Counts: counts, Candidates: candidates}}}
	}
	push := &wire.Message{Body: &wire.Message_Pushes{Pushes: &wire.Pushes{Up: []int32{0}, Down: []int32{2}, Dot: []float32{1}, Square: []float32{1}}}}
	step := &wire.Message{Body: &wire.Message_Step{Step: &wire.Step{Rate: 0.1, Scale: 1}}}
	unite := &wire.Message{Body: &wire.Message_Request{Request: &wire.Request{Kind: wire.Request_UNION, Capacity: 8}}}
	keep, restore, finish := request(wire.Request_KEEP), request(wire.Request_RESTORE), request(wire.Request_FINISH)
	for _, seed := range [][]*wire.Message{
		{request(wire.Request_NAMES), vocabulary, request(wire.Request_EDGES), request(wire.Request_ROWS), rowsMessage(8, 8, 2), finish},
		{vocabulary, unite, roundMessage("union", nil), request(wire.Request_MEAN), rowsMessage(8, 24), request(wire.Request_ROWS)},
		{vocabulary, request(wire.Request_KEYS), request(wire.Request_MEAN)},
		{vocabulary, columns, query(nil), push, step, keep, query([]int32{2}, 0, 2), push, restore, step, finish},
		{vocabulary, columns, restore, query([]int32{0}), push, step, step},
		{request(wire.Request_ALIGNMENT), roundMessage("alignment", []byte{1}), vocabulary},
		{namesMessage(), finish},
		{{}},
	} {
		for i := range plans {
			f.Add(uint8(i), scriptOf(f, seed...))
		}
	}
	credentials := newFederation(f, 1).ofSilos[0]
	f.Fuzz(func(t *testing.T, choice uint8, messages []byte) {
		plan := planWith(1, plans[int(choice)%len(plans)]...)
		plan.Run = "fuzz"
		server := scriptedLink(t, messages, plan)
		server.view.dir = t.TempDir()
		r := &siloRun{
			Silo: Silo{Name: "a", Facts: []graph.Fact{{Head: "x", Relation: "r", Tail: "y"}}}, names: []string{"x", "y"},
			keeper: new(keeper), credentials: credentials, server: server, view: server.view, plan: plan, responders: map[string]rounds.Responder{},
		}
		require.NoError(t, r.startKeys())
		require.NoError(t, securesum.Agree(r.session.Roster(), rounds.Local(r.session)))
		for {
			m, err := server.receive()
			if err != nil || r.handle(t.Context(), m) != nil {
				break
			}
		}
		for _, traffic := range server.view.Traffic {
			if traffic.Direction == "sent" {
				require.False(t, traffic.Kind == "edges" && plan.Union != "plain" || traffic.Kind == "rows" && plan.Fusion == "secure", traffic)
			}
		}
	})
}

func FuzzReceivers(f *testing.F) {
	const entities = 3
	more := func(m *wire.Message) *wire.Message { m.More = true; return m }
	edges := &wire.Message{Body: &wire.Message_Edges{Edges: &wire.Edges{Edges: []uint64{uint64(graph.NewEdge(0, 2))}}}}
	for _, seed := range [][]*wire.Message{
		{more(rowsMessage(2, 4)), rowsMessage(2, 2)}, {more(rowsMessage(2, 2, 1)), rowsMessage(1, 2, 0)}, {rowsMessage(0, 0)}, {rowsMessage(2, 2, 3)},
		{more(namesMessage("x")), namesMessage("")}, {more(namesMessage("x")), edges}, {edges},
	} {
		f.Add(scriptOf(f, seed...))
	}
	f.Fuzz(func(t *testing.T, messages []byte) {
		open := func() (link, *wire.Message) {
			l := scriptedLink(t, messages, smallPlan(1))
			first, _ := l.receive() // the receivers must refuse nil too
			return l, first
		}
		l, first := open()
		values := 0
		if ids, err := l.receiveRows(first, entities, func(chunk []float32) error { values += len(chunk); return nil }); err == nil {
			require.Equal(t, cmp.Or(len(ids), entities)*int(first.GetRows().GetWidth()), values)
			require.Subset(t, everyID(entities), ids)
		}
		l, first = open()
		if edges, err := l.receiveEdges(first, entities); err == nil {
			require.Subset(t, []graph.Edge{graph.NewEdge(0, 1), graph.NewEdge(0, 2), graph.NewEdge(1, 2)}, edges)
		}
		l, first = open()
		if names, err := l.receiveNames(first); err == nil {
			require.NotContains(t, names, "")
		}
	})
}

// FuzzPlan holds whatever a silo would accept to what its policy says.
func FuzzPlan(f *testing.F) {
	for _, change := range []func(*Plan){plainUnion, aligned, fusion("secure")} {
		plan := planWith(2, change)
		plan.Sigma.All = 0.5
		text, err := yaml.Marshal(plan)
		require.NoError(f, err)
		f.Add(text)
	}
	policy := Policy{Peers: []string{"a", "b"}, Fusions: fusions, Unions: []string{"masked"}, MinSigma: new(0.1), ExactNeighbours: true, EntityNames: true}
	f.Fuzz(func(t *testing.T, text []byte) {
		var plan Plan
		if store.ParseYAML(text, &plan) != nil || plan.Validate() != nil {
			return
		}
		require.NotEmpty(t, plan.Privacy().Given)
		if policy.check(plan, "a") == nil {
			require.GreaterOrEqual(t, plan.UploadSigma("a"), 0.1)
			require.False(t, plan.Align)
		}
	})
}

func FuzzPolicy(f *testing.F) {
	f.Add([]byte("peers: [a]\nfusions: [concat]\nmin-sigma: 0.1\nalignment: {lookups: 1}\n"))
	f.Add([]byte("peers: [a]\nfusions: [mean]\nunions: [plain]\nmax-epsilon: 8\nmax-delta: 1e-6\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		path := filepath.Join(t.TempDir(), "policy.yaml")
		require.NoError(t, os.WriteFile(path, text, 0o600))
		policy, err := ReadPolicy(path)
		if err != nil {
			require.True(t, input.Is(err), err)
			return
		}
		require.True(t, policy.MaxEpsilon > 0 || *policy.MinSigma >= 0)
	})
}

// FuzzRecords reads the same bytes as each of a View's own formats.
func FuzzRecords(f *testing.F) {
	queries := &wire.Message{Body: &wire.Message_Queries{Queries: &wire.Queries{Hidden: make([]float32, 8), Topics: []int32{1}}}}
	pushes := &wire.Message{Body: &wire.Message_Pushes{Pushes: &wire.Pushes{Up: []int32{0}, Down: []int32{2}, Dot: []float32{1}, Square: []float32{1}}}}
	f.Add(scriptOf(f, queries, rowsMessage(0, 4), pushes, rowsMessage(0, 9)))
	f.Add([]byte("0\t1\t2\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		v := &View{dir: t.TempDir(), Plan: smallPlan(1), Entities: graph.NewVocabulary([]string{"x", "y", "z"})}
		v.Secure = &Tally{Format: roundsFormat, Kept: 1, Bytes: int64(len(content))}
		for name, content := range map[string][]byte{roundsFile: content, unionFile: content, triplesFile: content, relationsFile: []byte("r\ns\n")} {
			require.NoError(t, os.WriteFile(v.path(name), content, 0o600))
		}
		_, errRounds := v.Rounds()
		_, errEdges := v.Edges()
		g, errTriples := v.Triples()
		for _, err := range []error{errRounds, errEdges, errTriples} {
			require.True(t, err == nil || input.Is(err), err)
		}
		if errTriples == nil {
			require.Len(t, g.Facts(), bytes.Count(content, []byte("\n")))
		}
	})
}

func TestALongNameIsRefused(t *testing.T) {
	_, err := link{}.receiveNames(namesMessage(strings.Repeat("x", graph.MaxName+1)))
	require.ErrorContains(t, err, "longer than 4096 bytes")
}
