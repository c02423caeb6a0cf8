package private

import (
	"context"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

func smallModel(model string) kge.Config {
	config := kge.DefaultConfig()
	config.Model, config.Dim = model, 16
	return config
}

func always(string) bool { return true }

// matching links entity 2i to entity 2i+1, for i below pairs.
func matching(entities, pairs int) (Schema, []graph.Fact) {
	facts := make([]graph.Fact, pairs)
	for i := range facts {
		facts[i] = fact(2*i, "r", 2*i+1)
	}
	return Schema{vocabulary(entities), []Relation{{Name: "unused"}, {Name: "r"}}}, facts
}

func mustTrainer(t *testing.T, schema Schema, facts []graph.Fact, config Config, noiseMultiplier float64) *trainer {
	tr, err := newTrainer(schema, facts, always, smallModel("transe"), config, noiseMultiplier, dp.SecretFromSeed(1))
	require.NoError(t, err)
	return tr
}

// noise returns what a step added to its sum, in units of the claimed σ.
func noise(t *testing.T, tr *trainer, step int) []float64 {
	tr.sumClipped(tr.batch(step))
	sum := tr.gradient.Clone()
	require.NoError(t, tr.measure(step))
	z := make([]float64, len(sum.Data))
	for i, x := range sum.Data {
		z[i] = float64(tr.gradient.Data[i]-x) / (tr.noiseMultiplier * sensitivity)
	}
	return z
}

// pairAUC tells the matched pairs from as many unmatched ones by their cosines.
func pairAUC(rows matrix.Matrix, pairs int) float64 {
	cosines := make([]float32, 2*pairs)
	for i := range cosines {
		cosines[i] = kernel.Dot(rows.Row(2*i), rows.Row(2*i+1))
	}
	absent, wins := slices.Sorted(slices.Values(cosines[pairs:])), 0
	for _, cosine := range cosines[:pairs] {
		below, _ := slices.BinarySearch(absent, cosine)
		wins += below
	}
	return float64(wins) / float64(pairs*pairs)
}

func TestRowsShowTriplesNoMoreThanTheNoiseAllows(t *testing.T) {
	const pairs = 3000
	schema, facts := matching(4*pairs, pairs)
	config := DefaultConfig()
	config.Steps = 2
	// Unsampled steps compose to one Gaussian mechanism, whose best test has this AUC.
	const mu = 1.5
	ceiling := distuv.UnitNormal.CDF(mu / math.Sqrt2)
	// Hoeffding's bound, treating the pairs, which share no entity, as independent.
	slack := math.Sqrt(math.Log(1/falseFailure) / (2 * pairs))
	for _, model := range kge.Models() {
		rows, err := Train(t.Context(), schema, facts, always, smallModel(model), config, math.Sqrt2/mu, dp.SecretFromSeed(1), nil)
		require.NoError(t, err)
		auc := pairAUC(rows, pairs)
		assert.Greater(t, auc, 0.65, model)
		assert.Less(t, auc, ceiling+slack, model)
		for e := range rows.Rows {
			require.InDelta(t, 1, kernel.Dot(rows.Row(e), rows.Row(e)), 1e-5)
		}
	}
	rows, err := Train(t.Context(), schema, facts, always, smallModel("transe"), config, 0.1, dp.SecretFromSeed(1), nil)
	require.NoError(t, err)
	assert.Greater(t, pairAUC(rows, pairs), ceiling+slack, "too little noise must show")
}

func TestSamplingIsPoissonAtTheAccountantsRate(t *testing.T) {
	const steps = 20_000
	schema, facts := matching(6, 3)
	config := DefaultConfig()
	config.SampleRate = 0.3 // no whole batch size gives it
	tr := mustTrainer(t, schema, append(facts, facts[0]), config, 1)
	var counts [1 << 3]int
	for step := range steps {
		subset := 0
		for _, e := range tr.batch(step) {
			subset += 1 << (e.Head / 2)
		}
		counts[subset]++
	}
	// The empty subset has its share too: it is not redrawn.
	rate := config.Event(1).SampleRate
	for subset, count := range counts {
		p := 1.0
		for triple := range 3 {
			p *= []float64{1 - rate, rate}[subset>>triple&1]
		}
		assertBinomial(t, count, steps, p, "subset %03b", subset)
	}
}

func TestEveryCoordinateGetsTheClaimedNoiseWhateverTheSize(t *testing.T) {
	for _, pairs := range []int{0, 1, 1000} {
		schema, facts := matching(4000, pairs)
		tr := mustTrainer(t, schema, facts, DefaultConfig(), 3)
		z := noise(t, tr, 0)
		require.Len(t, z, (4000+2*2)*16, "entities, and relations with their inverses, used or not")

		law, squares := distuv.ChiSquared{K: float64(len(z))}, floats.Dot(z, z)
		assert.Greater(t, 2*min(law.CDF(squares), law.Survival(squares)), falseFailure, "%d triples", pairs)
		again := noise(t, tr, 1)
		for i := range z {
			require.False(t, z[i] == 0 && again[i] == 0, "coordinate %d has no noise", i)
		}
	}
}

func TestUpdateSeesOnlyTheNoisedSum(t *testing.T) {
	schema, facts := matching(100, 50)
	full, empty := mustTrainer(t, schema, facts, DefaultConfig(), 1), mustTrainer(t, schema, nil, DefaultConfig(), 1)
	copy(empty.parameters.Data, full.parameters.Data)
	for step := range 3 {
		require.NoError(t, full.measure(step))
		copy(empty.gradient.Data, full.gradient.Data)
		full.descend()
		empty.descend()
	}
	assert.Equal(t, full.parameters, empty.parameters, "nothing is divided by the number of triples")
}

func TestNoNoiseStreamIsUsedTwice(t *testing.T) {
	schema, facts := matching(1000, 10)
	longer := DefaultConfig()
	longer.Steps++
	tr := mustTrainer(t, schema, facts, DefaultConfig(), 1)
	z := noise(t, tr, 0)
	for what, other := range map[string][]float64{
		"next step":       noise(t, tr, 1),
		"another graph":   noise(t, mustTrainer(t, schema, facts[1:], DefaultConfig(), 1), 0),
		"another setting": noise(t, mustTrainer(t, schema, facts, longer, 1), 0),
	} {
		assert.Greater(t, 2*distuv.UnitNormal.Survival(math.Abs(floats.Dot(z, other))/floats.Norm(z, 2)), falseFailure, what)
	}
}

// The sum has no low bits to give away, and the noise leaves it on one grid.
func TestNoisedSumLiesOnTheSamplersGrid(t *testing.T) {
	schema, facts := matching(1000, 500)
	tr := mustTrainer(t, schema, facts, DefaultConfig(), 1)
	require.NoError(t, tr.measure(0))
	for _, x := range tr.gradient.Data {
		require.Zero(t, math.Mod(float64(x), sensitivity*0x1p-20))
	}
}

func TestRowsDependOnTheSetAndTheWholeSecretAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	schema, facts := matching(1200, 600)
	train := func(threads int, facts []graph.Fact, seed uint64) matrix.Matrix {
		runtime.GOMAXPROCS(threads)
		rows, err := Train(t.Context(), schema, facts, always, smallModel("rotate"), Config{3, 0.5, 1, 0.5}, 1, dp.SecretFromSeed(seed), nil)
		require.NoError(t, err)
		return rows
	}
	rows := train(1, facts, 1)
	assert.Equal(t, rows, train(7, slices.Concat(facts[300:], facts), 1))
	assert.NotEqual(t, rows, train(1, facts, 1|1<<32))
}

func TestSettingsThatVoidTheGuaranteeAreRefused(t *testing.T) {
	schema, facts := matching(2, 1)
	refused := func(config Config, noiseMultiplier float64) {
		_, err := Train(t.Context(), schema, facts, nil, smallModel("transe"), config, noiseMultiplier, dp.SecretFromSeed(1), nil)
		assert.True(t, input.Is(err), "%+v at %v", config, noiseMultiplier)
	}
	refused(DefaultConfig(), 0)
	refused(Config{0, 1, 1, 1}, 1)
	for _, bad := range []float64{math.NaN(), math.Inf(1), -1} {
		refused(DefaultConfig(), bad)
		refused(Config{1, bad, 1, 1}, 1)
		refused(Config{1, 1, bad, 1}, 1)
		refused(Config{1, 1, 1, bad}, 1)
		_, _, err := Randomize(schema, facts, bad, 1, dp.SecretFromSeed(1))
		assert.True(t, input.Is(err), "ε = %v", bad)
		_, _, err = Randomize(schema, facts, 1, bad, dp.SecretFromSeed(1))
		assert.True(t, input.Is(err), "limit %v", bad)
	}
}

func TestTrainTakesTheAccountedStepsUnlessCancelled(t *testing.T) {
	schema, _ := matching(2, 0)
	config, taken := DefaultConfig(), 0
	_, err := Train(t.Context(), schema, nil, nil, smallModel("transe"), config, 1, dp.SecretFromSeed(1), func(_, _ int) { taken++ })
	require.NoError(t, err)
	assert.Equal(t, config.Event(1).Steps, taken)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = Train(ctx, schema, nil, nil, smallModel("transe"), config, 1, dp.SecretFromSeed(1), func(_, _ int) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}
