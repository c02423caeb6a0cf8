package bloom

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/kge/graph"
)

func randomEdges(random *rand.Rand, entities, draws int) []graph.Edge {
	var edges []graph.Edge
	for range draws {
		if a, b := random.Int32N(int32(entities)), random.Int32N(int32(entities)); a != b {
			edges = append(edges, graph.NewEdge(a, b))
		}
	}
	return graph.Union(edges)
}

func TestListsTheUnionExactlyWhenItFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		entities := rapid.IntRange(1, 300).Draw(t, "entities")
		left := randomEdges(random, entities, rapid.IntRange(0, 400).Draw(t, "left"))
		right := randomEdges(random, entities, rapid.IntRange(0, 400).Draw(t, "right"))
		want := graph.Union(left, right)
		capacity := max(len(want)+rapid.IntRange(-300, 300).Draw(t, "room"), 0)

		layout := NewLayout(entities, capacity)
		united := layout.Filter(left)
		for i, word := range layout.Filter(right) {
			united[i] |= word
		}
		require.Equal(t, layout.Filter(want), united)
		got, fits := layout.Edges(united)
		require.Equal(t, len(want) <= capacity, fits)
		if fits {
			require.Equal(t, graph.Digest(want), graph.Digest(got))
		}
	})
}

func TestLayoutMeetsItsBound(t *testing.T) {
	for _, size := range [][2]int{{2, 1}, {100, 4950}, {43_234, 172_936}, {1_000_000, 10}} {
		entities, capacity := float64(size[0]), float64(size[1])
		layout := NewLayout(size[0], size[1])
		width := float64(64 * layout.partWords)
		assert.GreaterOrEqual(t, width, entities)
		assert.LessOrEqual(t, entities*(entities-1)/2*math.Pow(capacity/width, float64(layout.parts)), 0x1p-40)
	}
}

// With few parts false edges are common enough to count. Hubs fill a part
// fastest, since the edges of one entity never share a bit.
func TestFalseEdgesAreAsRareAsDerived(t *testing.T) {
	const entities, hubs = 2000, 3
	var edges []graph.Edge
	for a := range int32(hubs) {
		for b := a + 1; b < entities; b++ {
			edges = append(edges, graph.NewEdge(a, b))
		}
	}
	layout := NewLayout(entities, len(edges))
	layout.parts, layout.capacity = 4, math.MaxInt
	got, _ := layout.Edges(layout.Filter(edges))
	bound := entities * entities / 2 * math.Exp(-4)
	assert.Greater(t, len(got), len(edges))
	assert.Less(t, float64(len(got)-len(edges)), 1.5*bound)
}

func BenchmarkEdges(b *testing.B) {
	const entities = 43_234
	layout := NewLayout(entities, 4*entities)
	filter := layout.Filter(randomEdges(rand.New(rand.NewPCG(1, 2)), entities, 125_000))
	for b.Loop() {
		layout.Edges(filter)
	}
}
