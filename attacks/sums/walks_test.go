package sums

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// catalogue links each of 500 items to a few of 600 makers, and to one of 4 shelves, which are hubs.
func catalogue() (entities int, edges []graph.Edge) {
	random := rand.New(rand.NewPCG(4, 4))
	for item := range int32(500) {
		edges = append(edges, graph.NewEdge(item, 1100+random.Int32N(4)))
		for range 2 + random.IntN(3) {
			edges = append(edges, graph.NewEdge(item, 500+random.Int32N(600)))
		}
	}
	return 1104, graph.Union(edges)
}

func TestWalksFindEdgesWhenHalfTheEntitiesAreTopics(t *testing.T) {
	entities, edges := catalogue()
	neighbours := graph.NewNeighbours(entities, edges)
	for hops, least := range map[int]float64{1: 0.65, 2: 0.8} {
		e := Evidence{Plan: fed.Plan{Settings: fed.DefaultSettings()}, Entities: entities, Rounds: make([]fed.Round, 1)}
		e.Plan.QA.Hops = hops
		for topic, r := int32(0), &e.Rounds[0]; topic < 1100; topic += 2 {
			r.Topics, r.Candidates = append(r.Topics, topic), append(r.Candidates, neighbours.Candidates(topic, e.Plan.QA.Caps()))
		}
		f, found := Walks(t.Context(), e, nil), 0
		for _, p := range f.Pairs[:min(len(f.Pairs), len(edges))] {
			if _, linked := slices.BinarySearch(edges, graph.NewEdge(p.Head, p.Tail)); linked {
				found++
			}
		}
		assert.Greater(t, float64(found)/float64(len(edges)), least, "%d hops", hops)
		assert.InEpsilon(t, len(edges), f.Likely, 0.5, "%d hops", hops)
	}
}

func TestWalksKeepWhatIsKnownWithNoListsAtAll(t *testing.T) {
	f := Walks(t.Context(), Evidence{Plan: fed.Plan{Settings: fed.DefaultSettings()}, Entities: 3}, []attacks.Pair{{Head: 2, Tail: 1}, {}})
	assert.Equal(t, []attacks.Pair{{Head: 1, Tail: 2}}, f.Pairs)
	assert.Zero(t, f.Membership(attacks.Pair{Head: 0, Tail: 1}))
}

func TestBestAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var suspects []suspect
		for i, score := range rapid.SliceOf(rapid.IntRange(0, 5)).Draw(t, "scores") {
			suspects = append(suspects, suspect{int32(i), float32(score)})
		}
		limit := rapid.IntRange(1, 12).Draw(t, "limit")
		sorted := slices.SortedStableFunc(slices.Values(suspects), func(a, b suspect) int { return cmp.Compare(b.score, a.score) })
		require.ElementsMatch(t, sorted[:min(limit, len(sorted))], best(suspects, limit))
	})
}
