package canary

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/world"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/kge/private"
)

// A fixture is a small generated federation. Its relations are declared without
// types, which is the hard case: any of them could link any pair.
type fixture struct {
	plan     fed.Plan
	entities *graph.Vocabulary
	silos    []*fed.Silo
}

type option func(*fixture)

func newFixture(t *testing.T, mechanism string, epsilon float64, options ...option) *fixture {
	config := world.Default()
	config.Entities, config.Questions = 600, 20
	w, err := world.Generate(config)
	require.NoError(t, err)

	declared := fed.Declaration{Entities: w.Entities, Relations: map[string]fed.Signature{}}
	f := &fixture{plan: fed.Plan{Settings: fed.DefaultSettings(), Declared: true}, entities: declared.Vocabulary()}
	f.plan.Enrichment.Inverses = []string{"*"}
	f.plan.DP.Mechanism, f.plan.DP.Epsilon, f.plan.DP.InventLimit = mechanism, epsilon, 30_000
	f.plan.KGE.Dim, f.plan.KGE.Epochs = 32, 5
	for _, share := range w.Silos {
		for _, fact := range share.Facts {
			declared.Relations[fact.Relation] = fed.Signature{Silo: share.Name}
		}
		f.plan.Silos = append(f.plan.Silos, share.Name)
		f.silos = append(f.silos, &fed.Silo{Name: share.Name, Facts: share.Facts, Declared: declared})
	}
	for _, change := range options {
		change(f)
	}
	return f
}

func withLists(*fixture) {}

func noLists(f *fixture) { f.plan.QA.Ranker, f.plan.QA.Candidates = "anchor", "all" }

func alone(f *fixture) { f.silos = f.silos[:1] }

func (f *fixture) audit(t *testing.T, disclose mechanism) Bound {
	b, err := audit(t.Context(), f.plan, f.entities, f.silos, dp.SecretFromSeed(1), disclose)
	require.NoError(t, err)
	for _, p := range b.Parts {
		t.Logf("ε ≥ %.2f of at most %.2f, by %s: %d right of %d, among %d", p.Epsilon, p.Ceiling, p.Evidence, p.Right, p.Guesses, p.Canaries)
	}
	return b
}

// unprotected discloses the silo's facts as they are, whatever the plan claims.
func unprotected(ctx context.Context, silo *fed.Silo, plan fed.Plan, entities *graph.Vocabulary) (fed.Disclosure, error) {
	plan.DP.Mechanism, plan.DP.Epsilon = "none", 0
	return honest(ctx, silo, plan, entities)
}

// schemaOf reads a planted declaration, in which every relation has types.
func schemaOf(silo *fed.Silo) private.Schema {
	schema := private.Schema{Entities: silo.Declared.Vocabulary()}
	ofTypes := func(types []string) (ids []int32) {
		for _, entity := range silo.Declared.Entities {
			if slices.ContainsFunc(entity.Types, func(kind string) bool { return slices.Contains(types, kind) }) {
				id, _ := schema.Entities.ID(entity.Name)
				ids = append(ids, id)
			}
		}
		return ids
	}
	for _, name := range graph.Relations(silo.Facts).Names() {
		signature := silo.Declared.Relations[name]
		schema.Relations = append(schema.Relations, private.Relation{Name: name, Heads: ofTypes(signature.Heads), Tails: ofTypes(signature.Tails)})
	}
	return schema
}

// quietResponse is rr at ε with only a share of its invented triples, and of its dropped ones.
func quietResponse(epsilon, invented, dropped float64) mechanism {
	return func(ctx context.Context, silo *fed.Silo, plan fed.Plan, entities *graph.Vocabulary) (fed.Disclosure, error) {
		reported, _, err := private.Randomize(schemaOf(silo), silo.Facts, epsilon, plan.DP.InventLimit, silo.Secret)
		if err != nil {
			return fed.Disclosure{}, err
		}
		random, missing := silo.Secret.Derive("fault").Rand(), map[graph.Fact]bool{}
		for _, fact := range silo.Facts {
			missing[fact] = true
		}
		faulty := *silo
		faulty.Facts = nil
		for _, fact := range reported {
			if missing[fact] || dp.Bernoulli(invented, random) {
				faulty.Facts = append(faulty.Facts, fact)
			}
			delete(missing, fact)
		}
		for _, fact := range silo.Facts {
			if missing[fact] && !dp.Bernoulli(dropped, random) {
				faulty.Facts = append(faulty.Facts, fact)
			}
		}
		return unprotected(ctx, &faulty, plan, entities)
	}
}

// quietSGD is DP-SGD with a share of its noise, in the rows and in any lists.
func quietSGD(ofRows, ofLists float64) mechanism {
	return func(ctx context.Context, silo *fed.Silo, plan fed.Plan, entities *graph.Vocabulary) (seen fed.Disclosure, err error) {
		settings, epsilon := plan.DP, plan.DP.Epsilon
		if plan.QA.NeedsNeighbours() {
			untrained := plan
			untrained.KGE.Epochs = 0
			if seen, err = quietResponse(settings.ListShare*epsilon, ofLists, 1)(ctx, silo, untrained, entities); err != nil {
				return seen, err
			}
			epsilon *= 1 - settings.ListShare
		}
		noise, err := dp.Calibrate(dp.PLD, epsilon, settings.Delta, settings.SGD.SampleRate, settings.SGD.Steps)
		if err != nil {
			return seen, err
		}
		const least = 0.01 // that the trainer accepts
		seen.Rows, err = private.Train(ctx, schemaOf(silo), silo.Facts, plan.Enrichment.Inverts, plan.KGE, settings.SGD, max(ofRows*noise, least), silo.Secret, nil)
		return seen, err
	}
}
