package graph_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func facts(lines ...string) []graph.Fact {
	var facts []graph.Fact
	for _, line := range lines {
		parts := strings.Fields(line)
		facts = append(facts, graph.Fact{Head: parts[0], Relation: parts[1], Tail: parts[2]})
	}
	return facts
}

func mustGraph(t require.TestingT, facts []graph.Fact) *graph.Graph {
	g, err := graph.New(graph.Entities(facts), facts)
	require.NoError(t, err)
	return g
}

var anyFacts = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) graph.Fact {
	entity := rapid.StringMatching(`[a-l]`)
	return graph.Fact{Head: entity.Draw(t, "head"), Relation: rapid.StringMatching(`[p-r]`).Draw(t, "relation"), Tail: entity.Draw(t, "tail")}
}), 1, 40)

func TestOrderAndRepeatsLeaveNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		facts := anyFacts.Draw(t, "facts")
		shuffled := rapid.Permutation(slices.Concat(facts, facts)).Draw(t, "shuffled")
		assert.Equal(t, mustGraph(t, facts), mustGraph(t, shuffled))
	})
}

func TestNewNamesAnUndeclaredEntity(t *testing.T) {
	_, err := graph.New(graph.NewVocabulary([]string{"a"}), facts("a r b"))
	require.ErrorContains(t, err, `"b" is not in the vocabulary`)
	assert.True(t, input.Is(err))
}

func TestUncutCandidatesAreTheEntitiesWithinReach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, hops := mustGraph(t, anyFacts.Draw(t, "facts")), rapid.IntRange(1, 3).Draw(t, "hops")
		within := []int32{0}
		for range hops {
			before := slices.Clone(within)
			for _, triple := range g.Triples {
				if slices.Contains(before, triple.Head) || slices.Contains(before, triple.Tail) {
					within = append(within, triple.Head, triple.Tail)
				}
			}
		}
		slices.Sort(within)
		assert.Equal(t, slices.Compact(within), graph.NewNeighbours(g.Entities.Len(), g.Edges()).Candidates(0, slices.Repeat([]int{99}, hops)))
	})
}

func TestACutListKeepsBothExtremesOfDegree(t *testing.T) {
	g := mustGraph(t, facts("a r hub", "a r leaf", "a r middle", "middle r x", "hub r x", "hub r y", "a r a"))
	var names []string
	for _, id := range graph.NewNeighbours(g.Entities.Len(), g.Edges()).Candidates(0, []int{2}) {
		names = append(names, g.Entities.Names()[id])
	}
	assert.Equal(t, []string{"a", "hub", "leaf"}, names)
}

func TestEnrichAppliesOnlyTheRulesThatTheGraphCanJoin(t *testing.T) {
	enriched, err := mustGraph(t, facts("ann parent cy", "bo parent cy", "cy lives york")).Enrich(graph.Rules{
		Inverses: []string{"lives"},
		Chains: []graph.Chain{
			{Name: "sibling", Path: []string{"parent", "^parent"}},
			{Name: "elsewhere", Path: []string{"parent", "works"}},
		},
	})
	require.NoError(t, err)
	assert.ElementsMatch(t, facts("ann parent cy", "bo parent cy", "cy lives york", "york ^lives cy", "ann sibling bo", "bo sibling ann"), enriched.Facts())
}

func TestAChainThroughAHubIsRefusedWithItsSize(t *testing.T) {
	var star []graph.Fact
	for i := range 5000 {
		star = append(star, graph.Fact{Head: fmt.Sprint(i), Relation: "is", Tail: "hub"})
	}
	_, err := mustGraph(t, star).Follow(graph.Chain{Name: "alike", Path: []string{"is", "^is"}})
	assert.ErrorContains(t, err, `chain "alike" would join 25000000 pairs`)
}

func TestLoadRules(t *testing.T) {
	relations := graph.NewVocabulary([]string{"parent"})
	for _, preset := range []string{"inverses", "paper", "family"} {
		rules, err := graph.LoadRules(preset, relations)
		require.NoError(t, err)
		assert.Equal(t, []string{"*"}, rules.Inverses)
	}
	for text, message := range map[string]string{
		"inverses: [parnet]":                  `no relation "parnet"`,
		"inverse: [parent]":                   `line 1: "inverse" is not a key`,
		"format: 2":                           "has format 2",
		"chains: [{name: x, path: [parent]}]": "two or more relations",
	} {
		path := filepath.Join(t.TempDir(), "rules.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := graph.LoadRules(path, relations)
		assert.ErrorContains(t, err, message)
	}
}
