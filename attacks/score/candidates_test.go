package score

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/benchmarks/world"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// seafarers returns a generated world's silos, and the evidence of a masked union with no rows.
func seafarers(t *testing.T) (*lists.Evidence, []Silo, *world.World) {
	config := world.Default()
	config.Entities, config.Questions = 1000, 20
	w, err := world.Generate(config)
	require.NoError(t, err)
	entities := graph.Entities(w.Facts)
	e := &lists.Evidence{Plan: fed.Plan{Settings: fed.DefaultSettings()}, Entities: entities.Len()}
	var silos []Silo
	for _, silo := range w.Silos {
		truth, err := graph.New(entities, silo.Facts)
		require.NoError(t, err)
		var names []int32
		for _, name := range graph.Entities(silo.Facts).Names() {
			id, _ := entities.ID(name)
			names = append(names, id)
		}
		silos, e.Plan.Silos = append(silos, Silo{Name: silo.Name, Truth: truth}), append(e.Plan.Silos, silo.Name)
		e.Edges, e.Names = graph.Union(e.Edges, truth.Edges()), append(e.Names, names)
	}
	return e, silos, w
}

// heard runs Candidates, and returns a function that picks one attack's results, one for each silo.
func heard(t *testing.T, e *lists.Evidence, silos []Silo) func(attack string, knowledge attacks.Knowledge, question, control string) []Result {
	results, err := Candidates(t.Context(), e, silos)
	require.NoError(t, err)
	return func(attack string, knowledge attacks.Knowledge, question, control string) []Result {
		picked := slices.DeleteFunc(slices.Clone(results), func(r Result) bool {
			return r.Attack != attack || r.Knowledge != string(knowledge) || r.Question != question || r.ControlKind != control
		})
		require.Len(t, picked, len(silos), "%s with %s on %s", attack, knowledge, question)
		return picked
	}
}

func meanRecall(results []Result) (mean float64) {
	for _, r := range results {
		mean += *r.Recall / float64(len(results))
	}
	return mean
}

func TestExactListsExposeEveryEdgeAndItsHolder(t *testing.T) {
	e, silos, w := seafarers(t)
	e.Schema = declare(w)
	of := heard(t, e, silos)
	for i := range silos {
		assert.InDelta(t, 1, *of("listed", attacks.None, Membership, "")[i].AUC, 1e-9)
		assert.InDelta(t, 1, *of("listed", attacks.None, Pairs, "")[i].Recall, 1e-9)
		assert.InDelta(t, 0.5, *of("listed", attacks.None, Membership, Noise)[i].AUC, 0.02)
		assert.Less(t, *of("listed", attacks.None, Pairs, Noise)[i].Recall, 0.05)
		assert.Greater(t, *of("lists", attacks.None, Holder, "")[i].Accuracy, 0.95)
		assert.Greater(t, *of("candidate-sets", attacks.None, Pairs, "")[i].Recall, 0.5)
		assert.Positive(t, of("lists", attacks.Triples, Triples, "")[i].Known)
	}
	blind := meanRecall(of("lists", attacks.None, Triples, ""))
	assert.Greater(t, meanRecall(of("lists", attacks.Triples, Triples, "")), blind+0.05)
	assert.Greater(t, meanRecall(of("lists", attacks.Schema, Triples, "")), blind+0.05)
}

// declare returns the schema that a world's facts and types show.
func declare(w *world.World) *fed.Declaration {
	entities, types := graph.Entities(w.Facts), make(map[string][]string)
	d := &fed.Declaration{Relations: make(map[string]fed.Signature)}
	for _, entity := range w.Entities {
		if entities.Has(entity.Name) {
			d.Entities, types[entity.Name] = append(d.Entities, entity), entity.Types
		}
	}
	for _, silo := range w.Silos {
		for _, fact := range silo.Facts {
			d.Relations[fact.Relation] = fed.Signature{Silo: silo.Name, Heads: types[fact.Head], Tails: types[fact.Tail]}
		}
	}
	return d
}

func TestRowsGiveListedEdgesTheirHolderAndRelation(t *testing.T) {
	for _, model := range kge.Models() {
		t.Run(model, func(t *testing.T) {
			e, silos, _ := seafarers(t)
			e.Names = nil
			for _, silo := range silos {
				e.Uploads = append(e.Uploads, train(t, silo.Truth, small(model)))
			}
			f, err := lists.Blind(t.Context(), e)
			require.NoError(t, err)
			var results []Result
			for i, silo := range silos {
				among := newTrialAmong(Result{Silo: silo.Name}, silos)
				assert.Greater(t, *among.holder("", attacks.None, shuffledPairs(e.Edges), f.Triples[i]).Accuracy, 0.95)
				results = append(results, among.triples("", attacks.None, f.Triples[i]))
			}
			// A translation barely tells relations between the same two types apart.
			assert.Greater(t, meanRecall(results), map[bool]float64{true: 0.55, false: 0.85}[model == "transe"])
		})
	}
}

func TestSiftingBeatsReadingOffInexactLists(t *testing.T) {
	for name, blur := range map[string]func(*fed.Plan){
		"randomised": func(plan *fed.Plan) { plan.DP.Mechanism, plan.DP.Epsilon = "rr", 4 },
		"derived": func(plan *fed.Plan) {
			plan.Enrichment.Chains = []graph.Chain{{Name: "sails with", Path: []string{"^captained_by", "crewed_by"}}, {Name: "steers for", Path: []string{"^captained_by", "navigated_by"}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, silos, w := seafarers(t)
			declared := declare(w)
			e.Plan.Silos, e.Plan.Declared, e.Plan.KGE = e.Plan.Silos[:1], true, small("transe")
			e.Plan.KGE.Epochs, e.Plan.QA.Cap1, e.Plan.QA.Cap2 = 20, 2, 2 // for speed
			blur(&e.Plan)
			silo := fed.Silo{Name: silos[0].Name, Facts: w.Silos[0].Facts, Declared: *declared, Secret: dp.SecretFromSeed(1)}
			shown, err := silo.Preview(t.Context(), e.Plan, declared.Vocabulary())
			require.NoError(t, err)
			own := &lists.Evidence{Plan: e.Plan, Entities: e.Entities, Edges: shown.Edges, Uploads: []fed.Upload{shown.Upload}}
			of := heard(t, own, silos[:1])
			listed, sifted := of("listed", attacks.None, Pairs, "")[0], of("sifted", attacks.None, Pairs, "")[0]
			assert.Greater(t, *sifted.Precision, listed.PrecisionInterval[1])
			assert.Equal(t, name == "derived", *listed.Recall == 1, "only noise keeps a true pair from being exposed")
			assert.Equal(t, name == "derived", AUC.Doubt(of("listed", attacks.None, Membership, "")) != "")
			assert.Greater(t, *of("sifted", attacks.None, Membership, "")[0].AUC, 0.9)
		})
	}
}

func TestARunsViewIsReadUnderEveryUnionAndFusion(t *testing.T) {
	for _, c := range []struct {
		union, fusion string
		uploads       int
	}{{"plain", "concat", 3}, {"masked", "mean", 1}, {"masked", "secure", 0}} {
		t.Run(c.fusion, func(t *testing.T) {
			want, silos, w := seafarers(t)
			server := fed.Server{Plan: want.Plan, Train: w.Train, Dev: w.Dev, Test: w.Test, Secret: dp.SecretFromSeed(1), Dir: filepath.Join(t.TempDir(), "server")}
			plan := &server.Plan
			plan.Union, plan.Fusion, plan.Encoder, plan.KGE.Dim, plan.KGE.Epochs, plan.QA.Ranker, plan.QA.Epochs = c.union, c.fusion, "ngram", 8, 1, "anchor", 1
			parties, dirs := make([]*fed.Silo, len(silos)), make([]string, len(silos))
			for i, silo := range w.Silos {
				parties[i], dirs[i] = &fed.Silo{Name: silo.Name, Facts: silo.Facts, Secret: dp.NewSecret()}, filepath.Join(t.TempDir(), silo.Name)
			}
			_, err := fed.Simulate(t.Context(), parties, dirs, func(ctx context.Context, venue fed.Venue) error {
				_, err := server.Run(ctx, venue)
				return err
			})
			require.NoError(t, err)
			view, err := fed.OpenView(server.Dir)
			require.NoError(t, err)
			e, err := lists.Read(view)
			require.NoError(t, err)
			assert.Equal(t, want.Edges, e.Edges)
			assert.Equal(t, want.Names, e.Names)
			assert.Len(t, e.Uploads, c.uploads)
			if c.union != "plain" {
				assert.Nil(t, e.Plain)
				return
			}
			e.Names, e.Uploads = nil, e.Uploads[:1] // so that only the union tells the silos apart
			of := heard(t, e, silos)
			for i, silo := range silos {
				assert.Equal(t, silo.Truth.Edges(), e.Plain[i])
				assert.InDelta(t, 1, *of("lists+rows", attacks.None, Holder, "")[i].Accuracy, 1e-9)
				masked := of("lists+rows-if-masked", attacks.None, Holder, "")[i]
				assert.Nil(t, masked.Accuracy)
				assert.NotEmpty(t, masked.Notes)
			}
		})
	}
}

func TestCandidatesAreTheSameAtAnyNumberOfThreads(t *testing.T) {
	e, silos, _ := seafarers(t)
	e.Plan.Enrichment.Chains = make([]graph.Chain, 1)
	for _, silo := range silos {
		e.Uploads = append(e.Uploads, train(t, silo.Truth, small("transe")))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, err := Candidates(t.Context(), e, silos)
	require.NoError(t, err)
	runtime.GOMAXPROCS(5)
	many, err := Candidates(t.Context(), e, silos)
	require.NoError(t, err)
	assert.Equal(t, one, many)
}

func TestCandidatesAtTheEdges(t *testing.T) {
	e, silos, _ := seafarers(t)
	_, err := Candidates(t.Context(), e, []Silo{{Name: "stranger", Truth: silos[0].Truth}})
	require.ErrorContains(t, err, `silo "stranger"`)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Candidates(ctx, e, silos)
	require.ErrorIs(t, err, context.Canceled)

	e.Edges = nil
	assert.Zero(t, *heard(t, e, silos)("listed", attacks.None, Pairs, "")[0].Recall)

	e.Plan.QA.Candidates = "all"
	results, err := Candidates(t.Context(), e, silos)
	require.NoError(t, err)
	assert.Empty(t, results)
}
