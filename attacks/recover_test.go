package attacks

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// fleet gives each of 600 ships a captain and a navigator, and leaves some entities out.
func fleet() *graph.Graph {
	random := rand.New(rand.NewPCG(1, 1))
	var triples []graph.Triple
	for ship := range int32(600) {
		triples = append(triples, graph.Triple{Head: ship, Tail: 600 + random.Int32N(200)}, graph.Triple{Head: ship, Relation: 1, Tail: 800 + random.Int32N(200)})
	}
	return &graph.Graph{Entities: numbered(1200), Relations: numbered(2), Triples: triples}
}

func small(model string) kge.Config {
	config := kge.DefaultConfig()
	config.Model, config.Dim, config.Epochs = model, 96, 50
	return config
}

func examine(t *testing.T, model string, rows matrix.Matrix) *Evidence {
	e, err := Examine(t.Context(), fed.Upload{Model: model, Rows: rows})
	require.NoError(t, err)
	return e
}

// right counts the guesses that are true triples of some relation, as they stand.
func right(guesses []Guess, g *graph.Graph) (count float64) {
	for _, guess := range guesses {
		if slices.ContainsFunc(g.Triples, func(t graph.Triple) bool { return guess.Pair == Pair{t.Head, t.Tail} }) {
			count++
		}
	}
	return count
}

func TestTheSecretRelationsAreRecovered(t *testing.T) {
	for _, model := range kge.Models() {
		t.Run(model, func(t *testing.T) {
			trained := embed(t, fleet(), small(model), false, 1)
			e := examine(t, model, trained.Entities)
			guesses, found := Recover(e), Relations(e)
			assert.Greater(t, right(guesses, fleet()), 0.8*float64(len(fleet().Triples)))
			assert.Greater(t, right(guesses, fleet()), 0.7*float64(len(guesses)))

			normalize(trained.Relations)
			require.GreaterOrEqual(t, found.Rows, 2)
			for relation := range 2 {
				secret := trained.Relations.Row(relation)
				assert.Greater(t, max(kernel.Dot(secret, found.Row(0)), kernel.Dot(secret, found.Row(1))), float32(0.85))
			}
		})
	}
}

func TestLittleIsRecoveredFromNoise(t *testing.T) {
	for _, model := range []string{"transe", "distmult"} {
		assert.Less(t, len(Recover(examine(t, model, perturbed(matrix.New(2000, 256), 1, 1)))), 2000/40, model)
	}
}
