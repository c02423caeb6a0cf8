package score

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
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

func perturb(t testing.TB, upload fed.Upload, sigma float64) fed.Upload {
	upload.Rows = upload.Rows.Clone()
	if sigma > 0 {
		require.NoError(t, dp.AddGaussian(upload.Rows.Data, sigma, dp.SecretFromSeed(1)))
	}
	return upload
}

// byName returns the results of one kind of control, or of none. Those of whole
// triples are under "triples", and an attribute's under its relation.
func byName(results []Result, control string) map[string]Result {
	named := make(map[string]Result)
	for _, r := range results {
		switch {
		case r.ControlKind != control:
		case r.Question == Triples:
			named[Triples] = r
		default:
			named[cmp.Or(r.Relation, r.Attack)] = r
		}
	}
	return named
}

func assertAtChance(t *testing.T, r Result) {
	switch name := r.Attack + ", " + r.ControlKind; {
	case r.AUC != nil:
		assert.InDelta(t, 0.5, *r.AUC, r.AUCInterval[1]-r.AUCInterval[0], name)
	case r.Recall != nil:
		assert.Less(t, *r.Recall, r.Chance+3/float64(r.Edges)+3*math.Sqrt(r.Chance/float64(r.Edges)), name)
	case r.Accuracy != nil:
		assert.Less(t, *r.Accuracy, r.Chance+r.AccuracyInterval[1]-r.AccuracyInterval[0], name)
	default:
		t.Errorf("%s was not measured: %v", name, r.Notes)
	}
}

func TestEveryModelLeaksAndWithheldPairsDoNot(t *testing.T) {
	for _, model := range kge.Models() {
		t.Run(model, func(t *testing.T) {
			kept, withheld := Withhold(fleet())
			results, err := Leakage(t.Context(), Case{
				Upload: train(t, fleet(), small(model)), Truth: fleet(),
				Shadow: new(train(t, kept, small(model))), Withheld: withheld,
			})
			require.NoError(t, err)
			found := byName(results, "")
			assert.Greater(t, *found["calibrated"].AUC, 0.95)
			assert.Greater(t, *found["trained"].AUC, 0.95)
			assert.Greater(t, *found["presence"].AUC, 0.95)
			assert.Greater(t, *found["relations"].Recall, 0.8)
			assert.Greater(t, *found[Triples].Recall, 0.6)

			// The links are random, so a withheld one cannot be guessed.
			for _, r := range byName(results, Withheld) {
				assertAtChance(t, r)
			}
		})
	}
}

// register gives each of 1,500 ships one of 20 flags, and a hull that mostly follows from it.
func register() *graph.Graph {
	random := generator(0)
	var triples []graph.Triple
	for ship := range int32(1500) {
		flag, hull := random.Int32N(20), random.Int32N(4)
		if random.IntN(2) == 0 {
			hull = flag % 4
		}
		triples = append(triples, graph.Triple{Head: ship, Tail: 1500 + flag}, graph.Triple{Head: ship, Relation: 1, Tail: 1520 + hull})
	}
	return numbered(2000, triples)
}

func TestEveryAttackIsAtChanceOnNoise(t *testing.T) {
	for _, model := range kge.Models() {
		g := register()
		results, err := NoiseControls(t.Context(), Case{Upload: fed.Upload{Model: model, Rows: matrix.New(g.Entities.Len(), 64)}, Truth: g})
		require.NoError(t, err)
		for _, attack := range attacks.All() {
			assert.True(t, slices.ContainsFunc(results, func(r Result) bool { return r.Attack == attack.Name }), attack.Name)
		}
		for _, r := range results {
			assertAtChance(t, r)
		}
	}
}

func TestAttributesLeakBeyondWhatTheOthersPredict(t *testing.T) {
	for _, model := range kge.Models() {
		results, err := Leakage(t.Context(), Case{Upload: train(t, register(), small(model)), Truth: register()})
		require.NoError(t, err)
		found := byName(results, "")
		assert.Greater(t, *found["a"].Accuracy, 0.8, model)
		assert.Greater(t, *found["b"].Accuracy, 0.8, model)
		assert.InDelta(t, 0.27, found["b"].Chance, 0.03)
		assert.InDelta(t, 0.5, *found["b"].Inferable, 0.13, "knowing the rule would give 0.625")
		if model == "transe" {
			assert.Greater(t, *found["relations"].ByRelation[0].Recall, 0.8, "hubs are found behind their siblings")
		}
	}
}

func TestPresenceShowsThroughNoise(t *testing.T) {
	results, err := Leakage(t.Context(), Case{Upload: perturb(t, train(t, fleet(), small("transe")), 0.1), Truth: fleet()})
	require.NoError(t, err)
	assert.Greater(t, *byName(results, "")["presence"].AUC, 0.85)
}

func TestASumLeaksEachSilo(t *testing.T) {
	var triples []graph.Triple
	for _, triple := range fleet().Triples {
		triples = append(triples, graph.Triple{Head: 1499 - triple.Head, Relation: triple.Relation, Tail: 1499 - triple.Tail})
	}
	silos := []Silo{{"one", fleet()}, {"other", numbered(1500, triples)}}
	config := small("transe")
	config.Dim = 256
	sum := train(t, silos[0].Truth, config)
	other, err := kge.Train(t.Context(), silos[1].Truth, config, generator(1), nil)
	require.NoError(t, err)
	kernel.Axpy(1, other.Entities.Data, sum.Rows.Data)
	for _, silo := range silos {
		sum.Silo = silo.Name
		results, err := Leakage(t.Context(), Case{Upload: sum, Truth: silo.Truth, Silos: silos})
		require.NoError(t, err)
		found := byName(results, "")
		assert.Greater(t, *found["trained"].AUC, 0.95)
		assert.Greater(t, *found["peers"].AUC, 0.8)
		assert.Greater(t, *found["relations"].Precision, 0.6, "the other silo's pairs would halve it")
	}
}

func TestASampleEstimatesTheFullSearch(t *testing.T) {
	upload, relations := train(t, fleet(), small("transe")), attacks.Attack{Triples: attacks.Recover}
	var found [2]Result
	for i, budget := range []int64{1500 * 1500, 1500 * 1400} {
		e, err := attacks.Examine(t.Context(), upload)
		require.NoError(t, err)
		e.Budget = budget
		results, err := newTrial(Result{}, fleet()).attack(relations, e)
		require.NoError(t, err)
		found[i] = results[0]
	}
	assert.Less(t, found[1].Edges, found[0].Edges/5)
	assert.InDelta(t, *found[0].Recall, *found[1].Recall, 0.12)
	assert.InEpsilon(t, found[0].Chance, found[1].Chance, 0.3)
}
