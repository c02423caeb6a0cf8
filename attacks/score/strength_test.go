package score

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// fleet links each of 600 ships to a captain and a navigator, and leaves some entities out.
func fleet() *graph.Graph {
	random := generator(0)
	var triples []graph.Triple
	for ship := range int32(600) {
		triples = append(triples,
			graph.Triple{Head: ship, Tail: 600 + random.Int32N(400)},
			graph.Triple{Head: ship, Relation: 1, Tail: 1000 + random.Int32N(400)})
	}
	return numbered(1500, triples)
}

func small(model string) kge.Config {
	config := kge.DefaultConfig()
	config.Model, config.Dim, config.Epochs = model, 96, 50
	return config
}

func train(t testing.TB, g *graph.Graph, config kge.Config) fed.Upload {
	enriched, err := g.Enrich(graph.Rules{Inverses: []string{"*"}})
	require.NoError(t, err)
	trained, err := kge.Train(t.Context(), enriched, config, generator(0), nil)
	require.NoError(t, err)
	return fed.Upload{Model: config.Model, Rows: trained.Entities}
}

// byName returns the results of one kind of control, or of none.
func byName(results []Result, control string) map[string]Result {
	named := make(map[string]Result)
	for _, r := range results {
		if r.ControlKind == control {
			named[r.Attack] = r
		}
	}
	return named
}

func TestEveryModelLeaksAndItsControlsDoNot(t *testing.T) {
	for _, model := range kge.Models() {
		t.Run(model, func(t *testing.T) {
			kept, withheld := Withhold(fleet())
			results, err := Embeddings(t.Context(), Case{
				Upload: train(t, fleet(), small(model)), Truth: fleet(),
				Shadow: new(train(t, kept, small(model))), Withheld: withheld,
			})
			require.NoError(t, err)
			found := byName(results, "")
			assert.Greater(t, *found["calibrated"].AUC, 0.95)
			assert.Greater(t, *found["trained"].AUC, 0.95)
			assert.Greater(t, *found["relations"].Recall, 0.6)

			// The links are random, so a withheld one cannot be guessed either.
			for _, r := range results {
				switch {
				case !r.Control:
				case r.AUC != nil:
					assert.InDelta(t, 0.5, *r.AUC, r.AUCInterval[1]-r.AUCInterval[0], "%s, %s", r.Attack, r.ControlKind)
				default:
					assert.Less(t, *r.Recall, 0.04, "%s, %s", r.Attack, r.ControlKind)
				}
			}
		})
	}
}

func TestHubsAreFoundBehindTheirSiblings(t *testing.T) {
	random := generator(0)
	var triples []graph.Triple
	for ship := range int32(1500) {
		triples = append(triples, graph.Triple{Head: ship, Tail: 1500 + random.Int32N(20)})
	}
	g := numbered(1520, triples)
	results, err := Leakage(t.Context(), Case{Upload: train(t, g, small("transe")), Truth: g})
	require.NoError(t, err)
	assert.Greater(t, *byName(results, "")["hubs"].Recall, 0.8)
}

func TestMetaQA(t *testing.T) {
	facts, err := dataset.ReadGraph(testenv.Real(t, "metaqa", "kb.txt"))
	require.NoError(t, err)
	silos, err := partition.Split(facts, "metaqa-3")
	require.NoError(t, err)
	for _, silo := range silos {
		t.Run(silo.Name, func(t *testing.T) {
			truth, err := graph.New(graph.Entities(facts), silo.Facts)
			require.NoError(t, err)
			c := Case{Upload: train(t, truth, kge.DefaultConfig()), Truth: truth}
			results, err := Embeddings(t.Context(), c)
			require.NoError(t, err)
			for _, r := range byName(results, Noise) {
				if r.AUC != nil {
					assert.InDelta(t, 0.5, *r.AUC, 0.01, r.Attack)
				} else {
					assert.Less(t, *r.Recall, 0.001, r.Attack)
				}
			}
			found := byName(results, "")
			assert.Greater(t, *found["trained"].AUC, 0.99)
			if silo.Name != "creators" {
				return
			}
			assert.Greater(t, *found["cosine"].TPR01, 0.95)
			assert.Greater(t, *found["relations"].Precision, 0.85)

			require.NoError(t, dp.AddGaussian(c.Upload.Rows.Data, 0.05, dp.SecretFromSeed(1)))
			results, err = Leakage(t.Context(), c)
			require.NoError(t, err)
			assert.Greater(t, *byName(results, "")["relations"].Precision, 0.7)
		})
	}
}
