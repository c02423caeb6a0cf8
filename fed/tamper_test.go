package fed

import (
	"bytes"
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/fed/wire"
)

var nan = float32(math.NaN())

// An alteration changes some of the messages that it is shown.
type alteration func(*wire.Message)

func on(kind string, alter alteration) alteration {
	return func(m *wire.Message) {
		if kindOf(m) == kind {
			alter(m)
		}
	}
}

func become(other *wire.Message) alteration { return func(m *wire.Message) { m.Body = other.Body } }

func insteadOf(due, asked wire.Request_Kind) alteration {
	return func(m *wire.Message) {
		if m.GetRequest().GetKind() == due {
			m.GetRequest().Kind = asked
		}
	}
}

// inKeyRound alters one of the three rounds of key agreement, and is shown the one before.
func inKeyRound(n int, alter func(payload, previous []byte) []byte) alteration {
	var seen [][]byte
	return on("keys", func(m *wire.Message) {
		if seen = append(seen, m.GetKeys()); len(seen) == n {
			become(roundMessage("keys", alter(m.GetKeys(), seen[n-2])))(m)
		}
	})
}

func inPlan(pattern, replacement string) alteration {
	return on("plan", func(m *wire.Message) {
		m.Body = &wire.Message_Plan{Plan: regexp.MustCompile(pattern).ReplaceAll(m.GetPlan(), []byte(replacement))}
	})
}

func unchanged(*Plan) {}

type tampering struct {
	plan  func(*Plan)
	alter alteration
	want  string
}

// run alters silo a's traffic in one direction, and requires that a second attempt then succeeds.
func (c tampering) run(t *testing.T, ofSilo bool) (f *federation, d deployment, kindsSent []string) {
	f = newFederation(t, 2, c.plan)
	f.rejoin = patience
	f.tap = func(silo string, fromSilo bool, m *wire.Message) {
		if silo == "a" && fromSilo {
			kindsSent = append(kindsSent, kindOf(m))
		}
		if silo == "a" && fromSilo == ofSilo {
			c.alter(m)
		}
	}
	d = f.deploy()
	require.NoError(t, d.err, f.logged())
	require.Len(t, d.TestRanks, len(f.Test))
	return f, d, kindsSent
}

func TestServerRefusesBadMessagesAndCarriesOn(t *testing.T) {
	t.Parallel()
	rows := func(alter func(*wire.Rows)) alteration {
		return on("rows", func(m *wire.Message) { alter(m.GetRows()) })
	}
	for name, c := range map[string]tampering{
		"NaN":         {unchanged, rows(func(r *wire.Rows) { r.Values[3] = nan }), "silo a: a row holds NaN"},
		"ragged rows": {unchanged, rows(func(r *wire.Rows) { r.Values = r.Values[1:] }), "are not rows of width 8"},
		"no width":    {unchanged, rows(func(r *wire.Rows) { r.Width = 0 }), "are not rows of width 0"},
		"few rows":    {unchanged, rows(func(r *wire.Rows) { r.Values = r.Values[8:] }), "68 rows where 69 were due"},
		"many rows":   {unchanged, rows(func(r *wire.Rows) { r.Width = 4 }), "more rows than"},
		"some rows":   {unchanged, rows(func(r *wire.Rows) { r.Values, r.Ids = r.Values[:8], []int32{0} }), "some rows where all"},
		"wrong kind":  {unchanged, on("rows", become(hello(protocol, "a"))), "got hello where rows was due"},
		"line break":  {unchanged, on("names", func(m *wire.Message) { m.GetNames().Names[0] = "x\ny" }), "has a line break"},
		"stray edge":  {plainUnion, on("edges", func(m *wire.Message) { m.GetEdges().Edges[0] = 1000 }), "is not a pair"},
		"long key":    {unchanged, on("keys", become(roundMessage("keys", make([]byte, 1<<16)))), "too long"},
		"short mean":  {fusion("mean"), on("sum", become(roundMessage("sum", []byte{1}))), "1 bytes"},
		"short score": {fusion("secure"), on("sum", become(roundMessage("sum", []byte{1}))), "1 bytes"},
		"short union": {unchanged, on("union", become(roundMessage("union", []byte{1}))), "1 bytes"},
		"short align": {aligned, on("alignment", become(roundMessage("alignment", []byte{1}))), "starting again"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, d, _ := c.run(t, true)
			assert.Contains(t, f.logged(), c.want)
			assert.Error(t, d.siloErrs[1], "the attempt ends for everyone")
		})
	}
}

// A server that could ask the silos different things could tell their terms apart.
func TestMasksDoNotCancelOverDifferentQueries(t *testing.T) {
	t.Parallel()
	f, _, _ := tampering{fusion("secure"), on("queries", func(m *wire.Message) { m.GetQueries().Hidden[0]++ }), ""}.run(t, false)
	assert.Contains(t, f.logged(), "masks")
}

func TestSiloRefusesBadMessages(t *testing.T) {
	t.Parallel()
	secure, misshapen := fusion("secure"), errMisshapen.Error()
	flip := func(at int) func(payload, _ []byte) []byte {
		return func(payload, _ []byte) []byte { payload[at] ^= 1; return payload }
	}
	queries := func(alter func(*wire.Queries)) alteration {
		return on("queries", func(m *wire.Message) { alter(m.GetQueries()) })
	}
	for name, c := range map[string]tampering{
		"own key swapped":  {unchanged, inKeyRound(2, flip(5)), "own key came back swapped"},
		"peer key swapped": {unchanged, inKeyRound(2, flip(40)), "may be swapped or replayed"},
		"round replayed":   {unchanged, inKeyRound(3, func(_, previous []byte) []byte { return previous }), "may be swapped or replayed"},
		"oversized":        {unchanged, on("names", become(roundMessage("sum", make([]byte, maxMessage)))), "larger than max"},
		"other vocabulary": {unchanged, on("names", func(m *wire.Message) { m.GetNames().Names = append(m.GetNames().Names, "~") }), "roster"},
		"other plan":       {unchanged, inPlan(`sigma: 0`, "sigma: 1"), "roster"},
		"run id":           {unchanged, inPlan(`run: \w+`, "run: ../x"), `it is for run "../x"`},
		"NaN sigma":        {unchanged, inPlan(`sigma: 0`, "sigma: NaN"), "plan is not valid"},
		"NaN rows":         {unchanged, on("rows", func(m *wire.Message) { m.GetRows().Values[0] = nan }), "holds NaN"},
		"stray row":        {unchanged, on("rows", func(m *wire.Message) { m.GetRows().Ids[0] = -1 }), "id is not among"},
		"NaN query":        {secure, queries(func(q *wire.Queries) { q.Hidden[0] = nan }), misshapen},
		"short query":      {secure, queries(func(q *wire.Queries) { q.Hidden = q.Hidden[1:] }), misshapen},
		"stray candidate":  {secure, queries(func(q *wire.Queries) { q.Candidates[0] = 69 }), misshapen},
		"miscounted":       {secure, queries(func(q *wire.Queries) { q.Counts[0]++ }), misshapen},
		"NaN push":         {secure, on("pushes", func(m *wire.Message) { m.GetPushes().Dot[0] = nan }), misshapen},
		"stray push":       {secure, on("pushes", func(m *wire.Message) { m.GetPushes().Up[0] = 69 }), misshapen},
		"NaN step":         {secure, on("step", func(m *wire.Message) { m.GetStep().Rate = nan }), "step out of turn"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, d, _ := c.run(t, false)
			require.ErrorContains(t, d.siloErrs[0], c.want)
		})
	}
}

func TestSiloAnswersOnlyWhatThePlanAllows(t *testing.T) {
	t.Parallel()
	afterSomeRows := func(m *wire.Message) {
		if rows := m.GetRows(); rows != nil { // as many as there are entities, but all for one
			rows.Ids, rows.Values = make([]int32, 69), make([]float32, 69*8)
		}
		insteadOf(wire.Request_FINISH, wire.Request_ROWS)(m)
	}
	// A silo that took rows here could be made to contribute them to a second mean, which would unmix the others'.
	untunedMean := func(p *Plan) { p.Fusion, p.QA.TuneRows = "mean", false }
	rowsForFinish := func(m *wire.Message) {
		if m.GetRequest().GetKind() == wire.Request_FINISH {
			m.Body = &wire.Message_Rows{Rows: &wire.Rows{Width: 8, Values: make([]float32, 69*8)}}
		}
	}
	for name, c := range map[string]tampering{
		"rows under mean":        {fusion("mean"), insteadOf(wire.Request_MEAN, wire.Request_ROWS), "rows"},
		"rows after some return": {fusion("mean"), afterSomeRows, "rows"},
		"rows that were not due": {untunedMean, rowsForFinish, "rows"},
		"rows under secure":      {fusion("secure"), insteadOf(wire.Request_COLUMNS, wire.Request_ROWS), "rows"},
		"rows after training":    {fusion("secure"), insteadOf(wire.Request_FINISH, wire.Request_ROWS), "rows"},
		"a mean under secure":    {fusion("secure"), insteadOf(wire.Request_COLUMNS, wire.Request_MEAN), "sum"},
		"edges under masked":     {unchanged, insteadOf(wire.Request_UNION, wire.Request_EDGES), "edges"},
		"a union with no lists":  {noLists, insteadOf(wire.Request_ROWS, wire.Request_UNION), "union"},
		"names when declared":    {declared, on("names", become(request(wire.Request_NAMES))), "names"},
		"alignment unplanned":    {declared, on("names", become(request(wire.Request_ALIGNMENT))), "alignment"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, d, kindsSent := c.run(t, false)
			require.ErrorContains(t, d.siloErrs[0], "out of turn")
			assert.NotContains(t, kindsSent, c.want)
		})
	}
}

func TestSiloRefusesAnotherVocabulary(t *testing.T) {
	f := newFederation(t, 1, declared)
	f.Entities = append(f.Entities, "someone else")
	d, heard := f.overhear()
	require.ErrorContains(t, d.err, "a declared vocabulary that is not the one")
	assert.Empty(t, heard)
}

func TestRoundsOfAnEarlierRunAreRefused(t *testing.T) {
	f := newFederation(t, 1)
	var recorded []*wire.Message
	f.tap = func(_ string, fromSilo bool, m *wire.Message) {
		if !fromSilo {
			recorded = append(recorded, m)
		}
	}
	require.NoError(t, f.deploy().err)
	replay := func() error {
		rest := recorded
		f.tap = func(_ string, fromSilo bool, m *wire.Message) {
			if !fromSilo {
				m.Body, rest = rest[0].Body, rest[1:]
			}
		}
		return f.deploy().siloErrs[0]
	}
	require.ErrorContains(t, replay(), "reuses the id of the finished run")
	f.dirs[0] = t.TempDir() // a silo that has forgotten the run
	require.ErrorContains(t, replay(), "swapped or replayed")
}

func TestAPeersTextCannotSteerTheTerminal(t *testing.T) {
	f := newFederation(t, 1)
	f.tap = func(_ string, fromSilo bool, m *wire.Message) {
		if fromSilo {
			m.Body = &wire.Message_Refusal{Refusal: "no \x1b[2J\n" + string(bytes.Repeat([]byte{'x'}, 1<<16))}
		}
	}
	err := f.deploy().err
	require.ErrorContains(t, err, "silo a: no ")
	assert.NotRegexp(t, `[\x00-\x1f]`, err.Error())
	assert.Less(t, len(err.Error()), 1<<13)
}
