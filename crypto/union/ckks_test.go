package union

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/union/internal/ckksor"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// overlapping deals the edges out so that each silo shares some with the next.
func overlapping(edges []graph.Edge, silos int) [][]graph.Edge {
	lists := make([][]graph.Edge, silos)
	for i := range lists {
		lists[i] = edges[i*len(edges)/silos : min((2*i+3)*len(edges)/(2*silos), len(edges))]
	}
	return lists
}

func TestCKKSGivesAUnionThatJustFits(t *testing.T) {
	for _, silos := range []int{1, 2, 3, 7} {
		p := Params{Entities: 200, Silos: silos, Capacity: 150}
		edges := distinctEdges(p.Entities, p.Capacity)
		got, err := CKKS{}.Unite(p, startSilos(t, CKKS{}.Silo, p, overlapping(edges, silos)...))
		require.NoError(t, err)
		assert.Equal(t, graph.Union(edges), got, "%d silos", silos)
	}
}

func TestCKKSSizesHideTheEdgesEvenBeyondCapacity(t *testing.T) {
	p := Params{Entities: 200, Silos: 2, Capacity: 100}
	unite := func(edges int) (sizes []int, err error) {
		exchange := startSilos(t, CKKS{}.Silo, p, distinctEdges(p.Entities, edges), nil)
		got, err := CKKS{}.Unite(p, watchReplies(exchange, func(replies [][]byte) {
			sizes = append(sizes, len(replies[0]), len(replies[1]))
		}))
		assert.Empty(t, got)
		return sizes, err
	}
	want, err := unite(0)
	require.NoError(t, err)
	for _, edges := range []int{p.Capacity + 1, 100 * p.Capacity} {
		sizes, err := unite(edges)
		require.ErrorIs(t, err, ErrCapacity)
		assert.Equal(t, want, sizes)
	}
}

func TestCKKSRefusesAFilterWithAStrayBit(t *testing.T) {
	p := Params{Entities: 10, Silos: 1, Capacity: 10}
	layout, or, err := CKKS{}.plan(p)
	require.NoError(t, err)
	filter := layout.Filter(nil)
	filter[0] = 1
	silo, err := ckksor.NewSilo(or, filter)
	require.NoError(t, err)
	_, err = CKKS{}.Unite(p, rounds.Local(silo))
	assert.ErrorContains(t, err, "not one of edges")
}

func TestCKKSRefusesBadArguments(t *testing.T) {
	for want, p := range map[string]Params{
		"at most 8 silos": {Entities: 10, Silos: 9, Capacity: 10},
		"too many":        {Entities: math.MaxInt32, Silos: 1, Capacity: MaxCapacity},
		"capacity":        {Entities: 10, Silos: 1},
	} {
		_, err := CKKS{}.Unite(p, nil)
		require.ErrorContains(t, err, want)
		assert.True(t, input.Is(err))
	}

	p := Params{Entities: 10, Silos: 1, Capacity: 10}
	_, err := CKKS{}.Silo(p, agreedSessions(t, 1)[0], []graph.Edge{graph.NewEdge(0, 10)})
	require.ErrorContains(t, err, "an edge")
	_, err = CKKS{}.Unite(Params{Entities: 11, Silos: 1, Capacity: 10}, startSilos(t, CKKS{}.Silo, p, nil))
	require.ErrorContains(t, err, "parameters differ")
}

func TestCKKSDistanceIsAsDocumented(t *testing.T) {
	for silos, want := range map[int]float64{3: -34, 8: -32} {
		distance, err := CKKS{}.Distance(Params{Entities: 43_234, Silos: silos, Capacity: 4 * 43_234})
		require.NoError(t, err)
		assert.Equal(t, want, math.Ceil(math.Log2(distance)))
	}
}

func BenchmarkCKKS(b *testing.B) {
	p := Params{Entities: 43_234, Silos: 3, Capacity: 4 * 43_234}
	edges := distinctEdges(p.Entities, 125_000)
	for b.Loop() {
		got, err := CKKS{}.Unite(p, startSilos(b, CKKS{}.Silo, p, overlapping(edges, p.Silos)...))
		require.NoError(b, err)
		require.Len(b, got, len(edges))
	}
}
