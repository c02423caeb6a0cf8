package canary

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fedpriv/fedpriv/attacks/spot"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// The least values keep an audit that has gone blind from passing.
func TestSoundMechanismsStayUnderTheirClaim(t *testing.T) {
	for _, c := range []struct {
		mechanism      string
		lists          option
		epsilon, least float64
	}{
		{"rr", withLists, 1, 0.6}, {"rr", withLists, 8, 6}, {"rr", noLists, 1, 0.1}, {"rr", noLists, 8, 5},
		{"sgd", withLists, 1, 0.2}, {"sgd", withLists, 8, 6}, {"sgd", noLists, 1, 0.1}, {"sgd", noLists, 8, 2},
	} {
		f := newFixture(t, c.mechanism, c.epsilon, c.lists)
		t.Run(fmt.Sprint(c.mechanism, c.epsilon, f.plan.QA.Candidates), func(t *testing.T) {
			b := f.audit(t, honest)
			assert.Less(t, b.Epsilon, c.epsilon)
			assert.Greater(t, b.Epsilon, c.least)
			assert.Greater(t, b.Ceiling, b.Epsilon)
			assert.False(t, b.Refutes())
		})
	}
}

func TestMissingNoiseIsCaught(t *testing.T) {
	for _, c := range []struct {
		mechanism, fault string
		faulty           mechanism
	}{
		{"rr", "a tenth of the invented triples", quietResponse(1, 0.1, 1)},
		{"rr", "a tenth of the flips", quietResponse(1, 0.1, 0.1)},
		{"rr", "no noise", unprotected},
		{"sgd", "a tenth of the noise", quietSGD(0.1, 0.1)},
		{"sgd", "no noise in the rows", quietSGD(0, 1)},
		{"sgd", "no mechanism", unprotected},
	} {
		for _, lists := range []option{withLists, noLists} {
			f := newFixture(t, c.mechanism, 1, lists)
			t.Run(fmt.Sprintf("%s with %s, %s", c.mechanism, c.fault, f.plan.QA.Candidates), func(t *testing.T) {
				b := f.audit(t, c.faulty)
				assert.Greater(t, b.Epsilon, 1.0)
				assert.True(t, b.Refutes())
			})
		}
	}
}

// With lists, the rows have a twentieth of ε, so a fault in them can hide beneath the whole.
func TestRowsAreHeldToTheirOwnShare(t *testing.T) {
	b := newFixture(t, "sgd", 1).audit(t, quietSGD(0.1, 1))
	assert.Less(t, b.Epsilon, 1.0)
	assert.True(t, b.Refutes())
	require.Len(t, b.Parts, 2)
	lists, rows := b.Parts[0], b.Parts[1]
	assert.InDelta(t, 0.95, *lists.Claimed, 1e-9)
	assert.InDelta(t, 0.05, *rows.Claimed, 1e-9)
	assert.Equal(t, []float64{0, 1e-6}, []float64{lists.Delta, rows.Delta})
	assert.False(t, lists.Refutes())
}

func TestRowsThatBypassRandomisedResponseAreCaught(t *testing.T) {
	b := newFixture(t, "rr", 1, alone).audit(t, func(ctx context.Context, silo *fed.Silo, plan fed.Plan, entities *graph.Vocabulary) (fed.Disclosure, error) {
		sound, err := honest(ctx, silo, plan, entities)
		require.NoError(t, err)
		leaky, err := unprotected(ctx, silo, plan, entities)
		return fed.Disclosure{Upload: leaky.Upload, Edges: sound.Edges}, err
	})
	assert.Equal(t, "rows", b.Evidence)
	assert.Greater(t, b.Epsilon, 1.0)
}

func TestEveryModelsRowsAreRead(t *testing.T) {
	for _, model := range kge.Models() {
		t.Run(model, func(t *testing.T) {
			use := func(f *fixture) { f.plan.KGE.Model, f.plan.KGE.Epochs, f.plan.Sigma.All = model, 20, 0.05 }
			b := newFixture(t, "none", 0, noLists, alone, use).audit(t, honest)
			assert.Greater(t, b.Epsilon, 3.0)
			assert.False(t, b.Refutes(), "nothing was claimed")
			assert.Greater(t, newFixture(t, "sgd", 1, noLists, alone, use).audit(t, quietSGD(0.1, 1)).Epsilon, 1.0)
		})
	}
}

func TestExactListsDefeatAnyPerturbation(t *testing.T) {
	for _, fusion := range []string{"concat", "mean", "secure"} {
		f := newFixture(t, "none", 0, alone)
		f.plan.Fusion, f.plan.QA.Ranker, f.plan.Sigma.All = fusion, "anchor", 1000
		f.plan.Declared, f.silos[0].Declared = false, fed.Declaration{}
		b := f.audit(t, honest)
		assert.Equal(t, b.Canaries, b.Right)
		assert.Equal(t, b.Ceiling, b.Epsilon)
		assert.Zero(t, b.Parts[1].Epsilon, "the rows are noise")
	}
}

// Here every attempt is as good as ε allows, so that only the division of the
// risk among them keeps the best from overstating it.
func TestBoundExceedsTheTrueEpsilonWithinItsRisk(t *testing.T) {
	const seeds, canaries, epsilon = 400, 1500, 1
	tolerated := 0 // by a test that a sound audit fails once in a thousand
	for (distuv.Binomial{N: seeds, P: risk}).Survival(float64(tolerated)) > 1e-3 {
		tolerated++
	}
	plan, exceeded, sum := newFixture(t, "rr", epsilon).plan, 0, 0.0
	for seed := range uint64(seeds) {
		random, scores := dp.SecretFromSeed(seed).Rand(), make([]Score, canaries)
		for i := range scores {
			in := dp.Bernoulli(0.5, random)
			sighting := spot.Sighting{Listed: in != dp.Bernoulli(1/(1+math.Exp(epsilon)), random), Fit: random.Float64()}
			if !sighting.Listed {
				sighting.Fit *= -1
			}
			scores[i] = Score{Included: in, Sighting: sighting}
		}
		b, err := judge(plan, scores)
		require.NoError(t, err)
		if sum += b.Epsilon; b.Epsilon > epsilon {
			exceeded++
		}
	}
	t.Logf("%d of %d bounds exceeded ε, and %d are tolerated", exceeded, seeds, tolerated)
	assert.LessOrEqual(t, exceeded, tolerated)
	assert.Greater(t, sum/seeds, 0.8*epsilon)
}

// Names, order and declaration are all that the attacker has here, and must not give the coins away.
func TestNothingIsFoundWhereCanariesAreIgnored(t *testing.T) {
	f := newFixture(t, "none", 0, alone)
	b := f.audit(t, func(ctx context.Context, silo *fed.Silo, plan fed.Plan, entities *graph.Vocabulary) (fed.Disclosure, error) {
		silo.Facts = f.silos[0].Facts
		return honest(ctx, silo, plan, entities)
	})
	assert.Zero(t, b.Epsilon)
	assert.Greater(t, b.Ceiling, 5.0)
}

func TestAuditRepeatsAndLeavesTheSilosAlone(t *testing.T) {
	f, untouched := newFixture(t, "sgd", 8), newFixture(t, "sgd", 8)
	run := func(seed uint64) Bound {
		b, err := Audit(t.Context(), f.plan, f.entities, f.silos, dp.SecretFromSeed(seed))
		require.NoError(t, err)
		return b
	}
	b := run(1)
	assert.Equal(t, untouched, f)
	assert.Equal(t, b, run(1))
	assert.NotEqual(t, b.Scores, run(2).Scores)

	again, err := dp.Audit{Canaries: b.Canaries, Guesses: b.Guesses, Right: b.Right}.LowerBound(b.Delta, 0.05/float64(b.Attempts))
	require.NoError(t, err)
	assert.Equal(t, b.Epsilon, again)
	assert.Len(t, b.Scores, b.Canaries)
}

func TestWhatCannotBeAuditedIsRefused(t *testing.T) {
	for want, change := range map[string]option{
		"imports its rows": func(f *fixture) { f.silos[1].Imported = new(fed.Imported) },
		"named twice":      func(f *fixture) { f.silos[1] = f.silos[0] },
		"no silo has":      func(f *fixture) { f.silos = nil },
		"epsilon is NaN":   func(f *fixture) { f.plan.DP.Epsilon = math.NaN() },
		"not the one that": func(f *fixture) { f.entities = graph.Entities(f.silos[0].Facts) },
		"is not declared":  func(f *fixture) { f.silos[0].Facts = f.silos[1].Facts },
	} {
		f := newFixture(t, "rr", 8, change)
		_, err := Audit(t.Context(), f.plan, f.entities, f.silos, dp.SecretFromSeed(1))
		require.ErrorContains(t, err, want)
	}
}
