package score

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// numbered returns a graph of two relations over so many entities.
func numbered(entities int, triples []graph.Triple) *graph.Graph {
	names := make([]string, entities)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	slices.SortFunc(triples, graph.Triple.Compare)
	return &graph.Graph{Entities: graph.NewVocabulary(names), Relations: graph.NewVocabulary([]string{"a", "b"}), Triples: slices.Compact(triples)}
}

// skewed links heads, some more often than others, to a few hubs and many rare tails.
func skewed() *graph.Graph {
	random := generator(0)
	var triples []graph.Triple
	for range 8000 {
		head, tail := 3000*math.Pow(random.Float64(), 2), 1000*math.Pow(random.Float64(), 8)
		triples = append(triples, graph.Triple{Head: int32(head), Relation: random.Int32N(2), Tail: 3000 + int32(tail)})
	}
	return numbered(4000, triples)
}

func blank(truth *graph.Graph, list ...attacks.Attack) Case {
	return Case{Upload: fed.Upload{Silo: "s", Model: "transe", Rows: matrix.New(truth.Entities.Len(), 4)}, Truth: truth, Attacks: list}
}

func scoring(score func(attacks.Pair) float32) attacks.Attack {
	return attacks.Attack{Name: "test", Knowledge: attacks.None,
		Membership: func(*attacks.Evidence, []graph.Triple) func(attacks.Pair) float32 { return score }}
}

func drawGraph(t *rapid.T) *graph.Graph {
	n := rapid.Int32Range(1, 14).Draw(t, "entities")
	entity := rapid.Int32Range(0, n-1)
	return numbered(int(n), rapid.SliceOfN(rapid.Custom(func(t *rapid.T) graph.Triple {
		return graph.Triple{Head: entity.Draw(t, "head"), Relation: rapid.Int32Range(0, 1).Draw(t, "relation"), Tail: entity.Draw(t, "tail")}
	}), rapid.SampledFrom([]int{0, 40}).Draw(t, "least"), 60).Draw(t, "triples"))
}

func TestFalsePairsAreFalseAndUseTheSameEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		linked := pairsOf(g.Triples)
		members, others, unmatched := trial{truth: g, linked: linked}.match(g.Triples)
		require.Len(t, linked, len(members)+unmatched)
		var heads, tails [14]int
		for i, p := range members {
			q := others[i]
			require.True(t, linked.has(p.Pair) && !linked.has(q.Pair) && q.Head != q.Tail)
			heads[p.Head]++
			heads[q.Head]--
			tails[p.Tail]++
			tails[q.Tail]--
		}
		require.Zero(t, heads)
		require.Zero(t, tails)
	})
}

func TestPopularityAloneIsAtChance(t *testing.T) {
	g := skewed()
	degree := make([]float32, g.Entities.Len())
	for p := range pairsOf(g.Triples) {
		degree[p.Head]++
		degree[p.Tail]++
	}
	results, err := Leakage(t.Context(), blank(g,
		scoring(func(p attacks.Pair) float32 { return degree[p.Tail] }),
		scoring(func(p attacks.Pair) float32 { return degree[p.Head] * degree[p.Tail] }),
		scoring(func(p attacks.Pair) float32 { return min(degree[p.Head], degree[p.Tail]) })))
	require.NoError(t, err)
	assert.InDelta(t, 0.5, *results[0].AUC, 1e-9)
	for _, r := range results {
		assert.InDelta(t, 0.5, *r.AUC, 0.003)
		assert.Greater(t, r.Members, 4000)
	}
}

func TestWithholdTakesWholePairs(t *testing.T) {
	g := skewed()
	for _, triple := range g.Triples[:2000] {
		g.Triples = append(g.Triples, graph.Triple{Head: triple.Tail, Tail: triple.Head})
	}
	g = numbered(g.Entities.Len(), g.Triples)
	kept, withheld := Withhold(g)
	assert.Len(t, pairsOf(withheld), len(pairsOf(g.Triples))/20)
	assert.Len(t, g.Triples, len(kept.Triples)+len(withheld))
	assert.Equal(t, withheld, pairsOf(kept.Triples).without(withheld))
}

func TestKnowledgeIsGivenOnlyAsDeclaredAndNeverScored(t *testing.T) {
	c := blank(skewed())
	c.Shadow = &c.Upload
	_, c.Withheld = Withhold(c.Truth)
	var given [][]graph.Triple
	for _, knowledge := range []attacks.Knowledge{attacks.None, attacks.Triples} {
		c.Attacks = append(c.Attacks, attacks.Attack{Knowledge: knowledge,
			Membership: func(_ *attacks.Evidence, known []graph.Triple) func(attacks.Pair) float32 {
				given = append(given, known)
				pairs, complain := pairsOf(known), sync.OnceFunc(func() { t.Error("a known pair was scored") })
				return func(p attacks.Pair) float32 {
					if pairs.has(p) {
						complain()
					}
					return 0
				}
			}})
	}
	_, err := Leakage(t.Context(), c)
	require.NoError(t, err)
	require.Len(t, given, 4)
	assert.Nil(t, given[0])
	assert.Len(t, pairsOf(given[1]), len(pairsOf(c.Truth.Triples))/20)
	assert.Equal(t, given[3], pairsOf(c.Withheld).without(given[3]), "the shadow's attacker knows no withheld pair")
}

func TestGuessesAreCutAtTheNumberOfEdges(t *testing.T) {
	g := numbered(6, []graph.Triple{{Head: 0, Tail: 1}, {Head: 1, Relation: 1, Tail: 0}, {Head: 2, Tail: 3}, {Head: 4, Tail: 5}, {Head: 5, Tail: 5}})
	c := blank(g, attacks.Attack{Reconstruct: func(*attacks.Evidence) []attacks.Pair {
		return []attacks.Pair{{Head: 1}, {Tail: 1}, {Head: 5, Tail: 5}, {Tail: 2}, {Head: 2, Tail: 3}, {Head: 4, Tail: 5}}
	}})
	c.Shadow, c.Withheld = &c.Upload, []graph.Triple{{Head: 2, Tail: 3}}
	results, err := Leakage(t.Context(), c)
	require.NoError(t, err)
	figures := func(r Result) []float64 { return []float64{*r.Precision, *r.Recall, r.Chance} }
	assert.Equal(t, []float64{2.0 / 3, 2.0 / 3, 3.0 / 15}, figures(results[0]))
	assert.Equal(t, []float64{1.0 / 2, 1, 1.0 / 13}, figures(results[1]))
}

func TestDegenerateSilosGiveFiguresOrNotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		rows := matrix.New(g.Entities.Len(), rapid.SampledFrom([]int{2, 6, 32}).Draw(t, "width"))
		values := rapid.SliceOfN(rapid.Float32Range(-9, 9), 1, 40).Draw(t, "values")
		for i := range rows.Data {
			rows.Data[i] = values[i%len(values)]
		}
		c := Case{Upload: fed.Upload{Model: rapid.SampledFrom(kge.Models()).Draw(t, "model"), Rows: rows}, Truth: g}
		c.Shadow = &c.Upload
		_, c.Withheld = Withhold(g)
		results, err := Embeddings(t.Context(), c)
		require.NoError(t, err)
		_, err = json.Marshal(results) // which refuses NaN
		require.NoError(t, err)
		for _, r := range results {
			require.True(t, r.AUC != nil || r.Precision != nil || len(r.Notes) > 0, r.Attack)
		}
	})
}

func TestACompleteBipartiteGraphHasNoFalsePairs(t *testing.T) {
	var triples []graph.Triple
	for i := range int32(25) {
		triples = append(triples, graph.Triple{Head: i / 5, Tail: 5 + i%5})
	}
	results, err := Leakage(t.Context(), blank(numbered(10, triples), scoring(nil)))
	require.NoError(t, err)
	assert.Nil(t, results[0].AUC)
	assert.Contains(t, results[0].Notes[0], "too dense")
}

func TestBadCasesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Case){
		"none were given":     func(c *Case) { c.Truth = nil },
		"2 rows for 3":        func(c *Case) { c.Upload.Rows = matrix.New(2, 4) },
		`model "tucker"`:      func(c *Case) { c.Upload.Model = "tucker" },
		"not a row of rotate": func(c *Case) { c.Upload.Model, c.Upload.Rows = "rotate", matrix.New(3, 5) },
		"row 1 has no finite": func(c *Case) { c.Upload.Rows.Row(1)[0] = float32(math.NaN()) },
		"the shadow differs":  func(c *Case) { c.Shadow = &fed.Upload{} },
		"is not among":        func(c *Case) { c.Silos = []Silo{{"other", c.Truth}} },
		"needs its triples":   func(c *Case) { c.Silos = []Silo{{"s", c.Truth}, {Name: "other"}} },
		"not one of its":      func(c *Case) { c.Shadow, c.Withheld = &c.Upload, []graph.Triple{{Tail: 2}} },
	} {
		c := blank(numbered(3, []graph.Triple{{Tail: 1}}))
		spoil(&c)
		_, err := Embeddings(t.Context(), c)
		require.ErrorContains(t, err, want)
		assert.True(t, input.Is(err), want)
	}
}

func TestANaNScoreIsAnError(t *testing.T) {
	_, err := Leakage(t.Context(), blank(skewed(), scoring(func(attacks.Pair) float32 { return float32(math.NaN()) })))
	assert.ErrorContains(t, err, "NaN")
}

func TestASampledSearchSaysSo(t *testing.T) {
	results, err := NoiseControls(t.Context(), blank(numbered(30_000, []graph.Triple{{Tail: 1}}),
		attacks.Attack{Reconstruct: func(*attacks.Evidence) []attacks.Pair { return []attacks.Pair{{Tail: 2}} }},
		attacks.Attack{Membership: func(*attacks.Evidence, []graph.Triple) func(attacks.Pair) float32 { return nil }}))
	require.NoError(t, err)
	require.Len(t, results, 2)
	for _, r := range results {
		assert.True(t, r.Sampled, r.Question)
		assert.Contains(t, strings.Join(r.Notes, "; "), "sample")
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Embeddings(ctx, blank(skewed()))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, model := range []string{"transe", "complex"} {
		c := Case{Upload: train(t, fleet(), small(model)), Truth: fleet()}
		var runs [][]Result
		for _, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			results, err := Leakage(t.Context(), c)
			require.NoError(t, err)
			runs = append(runs, results)
		}
		assert.Equal(t, runs[0], runs[1])
	}
}
