package kge_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// owners links each of 300 things to a maker and a keeper, who come from one pool of people.
func owners(t *testing.T) *graph.Graph {
	random := rand.New(rand.NewPCG(5, 6))
	var facts []graph.Fact
	for thing := range 300 {
		for _, relation := range []string{"maker", "keeper"} {
			facts = append(facts, graph.Fact{Head: fmt.Sprint("thing", thing), Relation: relation, Tail: fmt.Sprint("person", random.IntN(300))})
		}
	}
	g, err := graph.New(graph.Entities(facts), facts)
	require.NoError(t, err)
	return g
}

func train(t testing.TB, g *graph.Graph, change func(*kge.Config)) *kge.Embeddings {
	config := kge.DefaultConfig()
	config.Dim = 48
	change(&config)
	trained, err := kge.Train(t.Context(), g, config, rand.New(rand.NewPCG(1, 1)), nil)
	require.NoError(t, err)
	return trained
}

func TestEveryModelLearnsItsGraphOnAnyNumberOfCores(t *testing.T) {
	g := owners(t)
	for _, model := range kge.Models() {
		t.Run(model, func(t *testing.T) {
			assert.Less(t, train(t, g, func(c *kge.Config) { c.Model, c.Epochs = model, 0 }).TailMRR(g.Triples, g.Triples), 0.1)
			trained := train(t, g, func(c *kge.Config) { c.Model = model })
			assert.Greater(t, trained.TailMRR(g.Triples, g.Triples), 0.4)
			for e := range trained.Entities.Rows {
				require.InDelta(t, 1, kernel.Dot(trained.Entities.Row(e), trained.Entities.Row(e)), 1e-5)
			}
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
			assert.Equal(t, trained.Entities, train(t, g, func(c *kge.Config) { c.Model = model }).Entities)
		})
	}
}

func TestWrongRelationNegativesKeepRelationsApart(t *testing.T) {
	g := owners(t)
	distance := func(margin float64) float32 {
		relations := train(t, g, func(c *kge.Config) { c.RelationMargin = margin }).Relations
		return kernel.Combine(make([]float32, relations.Cols), 1, relations.Row(0), -1, relations.Row(1))
	}
	assert.Greater(t, distance(0.3), 2*distance(0))
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := kge.Train(ctx, owners(t), kge.DefaultConfig(), rand.New(rand.NewPCG(1, 1)), func(int, int) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}

// BenchmarkLinkPrediction is our half of benchmarks/peers/kge_link_prediction.py,
// with the same settings.
func BenchmarkLinkPrediction(b *testing.B) {
	var splits [3][]graph.Fact
	for i, name := range []string{"train.txt", "valid.txt", "test.txt"} {
		var err error
		splits[i], err = dataset.ReadGraph(testenv.Real(b, "fb15k-237", name))
		require.NoError(b, err)
	}
	entities := graph.Entities(splits[0])
	withInverses := func(facts []graph.Fact) *graph.Graph {
		g, err := graph.New(entities, slices.DeleteFunc(facts, func(f graph.Fact) bool { return !entities.Has(f.Head) || !entities.Has(f.Tail) }))
		require.NoError(b, err)
		g, err = g.Enrich(graph.Rules{Inverses: []string{"*"}})
		require.NoError(b, err)
		return g
	}
	known, training, test := withInverses(slices.Concat(splits[:]...)), withInverses(splits[0]), withInverses(splits[2][:2000])
	for i, t := range test.Triples {
		test.Triples[i].Relation, _ = known.Relations.ID(test.Relations.Names()[t.Relation])
	}
	for _, model := range kge.Models() {
		for _, epochs := range []int{3, 100} {
			b.Run(fmt.Sprint(model, "/", epochs), func(b *testing.B) {
				var trained *kge.Embeddings
				for b.Loop() {
					trained = train(b, training, func(c *kge.Config) { c.Model, c.Dim, c.Epochs, c.RelationMargin = model, 64, epochs, 0 })
				}
				b.ReportMetric(float64(b.N*epochs*len(training.Triples))/b.Elapsed().Seconds(), "triples/s")
				b.ReportMetric(trained.TailMRR(test.Triples, known.Triples), "MRR")
			})
		}
	}
}

func ExampleTrain() {
	facts := []graph.Fact{{Head: "Oslo", Relation: "in", Tail: "Norway"}, {Head: "Lima", Relation: "in", Tail: "Peru"}}
	g, _ := graph.New(graph.Entities(facts), facts)
	trained, err := kge.Train(context.Background(), g, kge.DefaultConfig(), rand.New(rand.NewPCG(1, 2)), nil)
	fmt.Println(trained.Entities.Rows, trained.Entities.Cols, err)
	// Output: 4 256 <nil>
}
