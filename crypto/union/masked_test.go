package union

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/crypto/securesum/field"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func agreedSessions(t require.TestingT, silos int) []*securesum.Session {
	roster := securesum.Roster{Run: "test"}
	for i := range silos {
		roster.Silos = append(roster.Silos, fmt.Sprint("silo", i))
	}
	_, credentials, err := certs.Trial("server", roster.Silos)
	require.NoError(t, err)
	sessions, responders := make([]*securesum.Session, silos), make([]rounds.Responder, silos)
	for i := range silos {
		sessions[i], err = securesum.NewSession(roster, credentials[i])
		require.NoError(t, err)
		responders[i] = sessions[i]
	}
	require.NoError(t, securesum.Agree(roster, rounds.Local(responders...)))
	return sessions
}

type siloMaker func(Params, *securesum.Session, []graph.Edge) (rounds.Responder, error)

func startSilos(t require.TestingT, newSilo siloMaker, p Params, lists ...[]graph.Edge) rounds.Exchange {
	var silos []rounds.Responder
	for i, session := range agreedSessions(t, len(lists)) {
		silo, err := newSilo(p, session, lists[i])
		require.NoError(t, err)
		silos = append(silos, silo)
	}
	return rounds.Local(silos...)
}

// watchReplies lets a test read or alter each round's replies.
func watchReplies(exchange rounds.Exchange, watch func(replies [][]byte)) rounds.Exchange {
	return func(requests [][]byte) ([][]byte, error) {
		replies, err := exchange(requests)
		if err == nil {
			watch(replies)
		}
		return replies, err
	}
}

// distinctEdges returns n different edges in no order.
func distinctEdges(entities, n int) []graph.Edge {
	random := rand.New(rand.NewPCG(uint64(entities), uint64(n)))
	seen := make(map[graph.Edge]bool, n)
	var edges []graph.Edge
	for len(edges) < n {
		a, b := random.Int32N(int32(entities)), random.Int32N(int32(entities))
		if edge := graph.NewEdge(a, b); a != b && !seen[edge] {
			seen[edge], edges = true, append(edges, edge)
		}
	}
	return edges
}

func TestMaskedGivesTheUnion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Params{
			Entities: rapid.SampledFrom([]int{2, 9, 1000, math.MaxInt32}).Draw(t, "entities"),
			Silos:    rapid.SampledFrom([]int{1, 2, 3, 7}).Draw(t, "silos"),
		}
		edge := rapid.Custom(func(t *rapid.T) graph.Edge {
			b := rapid.Int32Range(1, int32(p.Entities-1)).Draw(t, "b")
			return graph.NewEdge(rapid.Int32Range(0, b-1).Draw(t, "a"), b)
		})
		lists := rapid.SliceOfN(rapid.SliceOf(edge), p.Silos, p.Silos).Draw(t, "lists")
		want := graph.Union(lists...)
		p.Capacity = max(1, len(want))
		got, err := Masked{}.Unite(p, startSilos(t, Masked{}.Silo, p, lists...))
		require.NoError(t, err)
		assert.Equal(t, graph.Digest(want), graph.Digest(got))
	})
}

func TestMaskedFillsATableOfSeveralRounds(t *testing.T) {
	p := Params{Entities: 1 << 20, Silos: 2, Capacity: 530_000}
	edges := distinctEdges(p.Entities, p.Capacity)
	exchanges := 0
	exchange := watchReplies(startSilos(t, Masked{}.Silo, p, edges[:300_000], edges[200_000:]), func([][]byte) { exchanges++ })
	got, err := Masked{}.Unite(p, exchange)
	require.NoError(t, err)
	assert.Equal(t, graph.Digest(graph.Union(edges)), graph.Digest(got))
	assert.Equal(t, 2, exchanges)
}

func TestFullTablesPeelAtEverySize(t *testing.T) {
	weights := rand.NewPCG(1, 2)
	for _, capacity := range []int{1, 2, 3, 10, 100, 1000, 1920, 10_000} {
		edges := distinctEdges(1000, capacity)
		for salt := range 50 {
			table := newTable(Params{Entities: 1000, Capacity: capacity})
			table.salt[0] = byte(salt)
			for _, edge := range edges {
				table.add(table.place(edge), field.Random(weights))
			}
			entries, err := table.peel()
			require.NoError(t, err, "capacity %d, salt %d", capacity, salt)
			require.Len(t, entries, capacity)
		}
	}
}

func TestMaskedSizesHideTheEdgesEvenBeyondCapacity(t *testing.T) {
	p := Params{Entities: 1000, Silos: 3, Capacity: 100}
	for _, held := range []int{101, 20_000} { // one peels, the other cannot
		var sizes []int
		exchange := watchReplies(startSilos(t, Masked{}.Silo, p, nil, distinctEdges(p.Entities, held), nil), func(replies [][]byte) {
			for _, reply := range replies {
				sizes = append(sizes, len(reply))
			}
		})
		_, err := Masked{}.Unite(p, exchange)
		require.ErrorIs(t, err, ErrCapacity)
		assert.Equal(t, slices.Repeat([]int{8 * tableWords(p.Capacity)}, 3), sizes)
	}
}

func TestMaskedTellsDamageFromOverflow(t *testing.T) {
	p := Params{Entities: 100, Silos: 2, Capacity: 50}
	for want, damage := range map[string]func(replies [][]byte){
		"did not cancel":    func(replies [][]byte) { replies[1][800] ^= 1 },
		"outside the field": func(replies [][]byte) { binary.LittleEndian.PutUint64(replies[1], field.Prime) },
		"bytes, not":        func(replies [][]byte) { replies[1] = replies[1][8:] },
	} {
		_, err := Masked{}.Unite(p, watchReplies(startSilos(t, Masked{}.Silo, p, distinctEdges(100, 20), nil), damage))
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, ErrCapacity)
	}
}

func TestMasksDoNotCancelUnderDifferentSalts(t *testing.T) {
	p := Params{Entities: 100, Silos: 2, Capacity: 50}
	exchange := startSilos(t, Masked{}.Silo, p, nil, nil)
	_, err := Masked{}.Unite(p, func(requests [][]byte) ([][]byte, error) {
		requests[1] = bytes.Clone(requests[1])
		requests[1][0] ^= 1
		return exchange(requests)
	})
	require.ErrorContains(t, err, "did not cancel")
}

func TestMaskedSiloRefusesRequestsOutOfTurn(t *testing.T) {
	p := Params{Entities: 100, Silos: 1, Capacity: 50}
	first := newTable(p).request(0)
	for name, requests := range map[string][][]byte{
		"replayed":       {first, first},
		"out of order":   {newTable(p).request(1)},
		"other capacity": {newTable(Params{100, 1, 51}).request(0)},
		"after an error": {{}, first},
	} {
		exchange := startSilos(t, Masked{}.Silo, p, nil)
		var err error
		for _, request := range requests {
			_, err = exchange.Broadcast(1, request)
		}
		require.Error(t, err, name)
	}
}

func TestMaskedRefusesBadArguments(t *testing.T) {
	session := agreedSessions(t, 1)[0]
	for _, p := range []Params{{0, 1, 1}, {9, 0, 1}, {9, 65, 1}, {9, 1, 0}, {9, 1, MaxCapacity + 1}} {
		_, err := Masked{}.Silo(p, session, nil)
		assert.True(t, input.Is(err), "%+v", p)
		_, err = Masked{}.Unite(p, nil)
		assert.True(t, input.Is(err), "%+v", p)
	}
	_, err := Masked{}.Silo(Params{9, 2, 1}, session, nil)
	require.ErrorContains(t, err, "the session has 1")
	for _, edge := range []graph.Edge{graph.NewEdge(3, 3), graph.NewEdge(0, 9), 2<<32 | 1, 1<<63 | 1} {
		_, err := Masked{}.Silo(Params{9, 1, 1}, session, []graph.Edge{edge})
		require.ErrorContains(t, err, "does not join")
	}
}

func FuzzMaskedSilo(f *testing.F) {
	p := Params{Entities: 100, Silos: 1, Capacity: 50}
	f.Add(newTable(p).request(0))
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, request []byte) {
		expected := newTable(p)
		copy(expected.salt[:], request)
		_, err := startSilos(t, Masked{}.Silo, p, nil)([][]byte{append([]byte{}, request...)})
		assert.Equal(t, bytes.Equal(request, expected.request(0)), err == nil)
	})
}

// FuzzMaskedUnite plays a silo that sends a well-formed table of any keys at
// all, and then damages it.
func FuzzMaskedUnite(f *testing.F) {
	f.Add(uint64(graph.NewEdge(1, 2)), uint64(graph.NewEdge(2, 3)), []byte{})
	f.Add(uint64(graph.NewEdge(1, 2)), uint64(graph.NewEdge(2, 100)), []byte{})
	f.Add(uint64(0), uint64(1<<63), []byte{1})
	f.Fuzz(func(t *testing.T, a, b uint64, damage []byte) {
		p := Params{Entities: 100, Silos: 1, Capacity: 50}
		edges := []graph.Edge{graph.Edge(field.Reduce(a)), graph.Edge(field.Reduce(b))}
		got, err := Masked{}.Unite(p, func(requests [][]byte) ([][]byte, error) {
			table := newTable(p)
			copy(table.salt[:], requests[0])
			for _, edge := range edges {
				table.add(table.place(edge), 1)
			}
			reply, err := binary.Append(nil, binary.LittleEndian, table.words)
			copy(reply, damage)
			return [][]byte{reply}, err
		})
		if err == nil {
			assert.Equal(t, graph.Union(edges), got)
			assert.True(t, p.allows(edges[0]) && p.allows(edges[1]))
		}
	})
}

func BenchmarkMasked(b *testing.B) {
	for _, size := range []struct{ entities, edges int }{{43_234, 125_000}, {1_000_000, 3_000_000}} {
		b.Run(fmt.Sprint(size.edges, " edges"), func(b *testing.B) {
			p := Params{Entities: size.entities, Silos: 3, Capacity: 4 * size.entities}
			edges, third := distinctEdges(p.Entities, size.edges), size.edges/3
			for b.Loop() {
				_, err := Masked{}.Unite(p, startSilos(b, Masked{}.Silo, p, edges[:third], edges[third:2*third], edges[2*third:]))
				require.NoError(b, err)
			}
			b.ReportMetric(float64(8*tableWords(p.Capacity)), "B/silo")
		})
	}
}
