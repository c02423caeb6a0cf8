package attacks

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

func average(t *testing.T, model string, copies ...matrix.Matrix) matrix.Matrix {
	var uploads []fed.Upload
	for _, rows := range copies {
		uploads = append(uploads, fed.Upload{Model: model, Rows: rows})
	}
	upload, err := Average(uploads...)
	require.NoError(t, err)
	return upload.Rows
}

// sigmaOf returns the σ that would leave unit rows as far from the clean ones as these are.
func sigmaOf(rows, clean matrix.Matrix) float64 {
	cosine := float64(kernel.Dot(rows.Data, clean.Data)) / float64(rows.Rows)
	return math.Sqrt(max(0, 1/(cosine*cosine)-1) / float64(rows.Cols))
}

func TestFreshNoiseAveragesAway(t *testing.T) {
	clean := embed(t, fleet(), small("transe"), true, 1).Entities
	var copies []matrix.Matrix
	for seed := range uint64(9) {
		copies = append(copies, perturbed(clean, 0.3, seed))
		assert.InEpsilon(t, 0.3/math.Sqrt(float64(len(copies))), sigmaOf(average(t, "transe", copies...), clean), 0.06)
	}
	assert.Less(t, sigmaOf(average(t, "transe", copies[0], perturbed(clean, 0.05, 9)), clean), 0.052, "a noisy copy must not spoil a clean one")
}

func TestASilosOwnRepeatsGiveNothing(t *testing.T) {
	g := fleet()
	release := func(sigma float64) matrix.Matrix {
		plan := fed.Plan{Settings: fed.DefaultSettings()}
		plan.Silos, plan.KGE, plan.Sigma.All = []string{"s"}, small("transe"), sigma
		silo := fed.Silo{Name: "s", Facts: g.Facts(), Secret: dp.SecretFromSeed(1)}
		disclosure, err := silo.Preview(t.Context(), plan, g.Entities)
		require.NoError(t, err)
		return disclosure.Rows
	}
	clean, once := release(0), release(0.2)
	assert.InEpsilon(t, 0.2, sigmaOf(once, clean), 0.03)
	assert.InEpsilon(t, sigmaOf(once, clean), sigmaOf(average(t, "transe", once, release(0.2), release(0.2)), clean), 1e-3)
}

func TestFreshTrainingsAddUp(t *testing.T) {
	for model, sigma := range map[string]float64{"transe": 0.14, "complex": 0.09} {
		var trainings []matrix.Matrix
		for seed := range uint64(3) {
			trainings = append(trainings, perturbed(embed(t, fleet(), small(model), true, seed).Entities, sigma, seed))
		}
		joined := average(t, model, trainings...)
		require.Equal(t, 3*trainings[0].Cols, joined.Cols)
		one, all := right(Recover(examine(t, model, trainings[0])), fleet()), right(Recover(examine(t, model, joined)), fleet())
		assert.Greater(t, all, one+200, model)
	}
}

func TestUploadsThatDifferAreNotAveraged(t *testing.T) {
	upload := fed.Upload{Model: "transe", Rows: matrix.New(3, 4)}
	for _, uploads := range [][]fed.Upload{
		nil,
		{upload, {Model: "rotate", Rows: upload.Rows}},
		{upload, {Model: "transe", Rows: matrix.New(2, 4)}},
		{upload, {Model: "transe", Rows: matrix.Matrix{Rows: 3, Cols: 1, Data: []float32{0, float32(math.NaN()), 0}}}},
	} {
		_, err := Average(uploads...)
		assert.True(t, input.Is(err), "%v", err)
	}
}
