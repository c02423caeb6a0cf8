package private

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// neighbours are the coupled batches of two graphs that differ by one triple.
type neighbours struct {
	*trainer
	with, without []example
}

// drawNeighbours uses so few entities that self-loops, negatives equal to the
// head and pairs linked in both directions are common.
func drawNeighbours(model string) *rapid.Generator[neighbours] {
	return rapid.Custom(func(t *rapid.T) neighbours {
		entities := rapid.IntRange(1, 5).Draw(t, "entities")
		facts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) graph.Fact {
			entity := rapid.IntRange(0, entities-1)
			return fact(entity.Draw(t, "head"), rapid.SampledFrom([]string{"inverted", "plain"}).Draw(t, "relation"), entity.Draw(t, "tail"))
		}), 1, 30).Draw(t, "facts")
		embedding := smallModel(model)
		embedding.Dim = rapid.IntRange(2, 40).Draw(t, "dim")
		embedding.Negatives = rapid.IntRange(1, 5).Draw(t, "negatives")
		config := DefaultConfig()
		config.Clip = rapid.SampledFrom([]float64{1e-6, 0.1, 0.5, 3}).Draw(t, "clip")
		secret := dp.SecretFromSeed(rapid.Uint64().Draw(t, "seed"))

		trainer, err := newTrainer(Schema{vocabulary(entities), []Relation{{Name: "plain"}, {Name: "inverted"}}}, facts,
			func(relation string) bool { return relation == "inverted" }, embedding, config, 1, secret)
		require.NoError(t, err)
		for step := range rapid.IntRange(0, 3).Draw(t, "earlier steps") {
			require.NoError(t, trainer.measure(step))
			trainer.descend()
		}
		with := trainer.batch(4)
		i := rapid.IntRange(0, len(with)-1).Draw(t, "removed")
		return neighbours{trainer, with, slices.Delete(slices.Clone(with), i, i+1)}
	})
}

// squaredShift returns how far apart the two sums are, as AddGaussian would get
// them. They are integers, so it is exact.
func (n neighbours) squaredShift(sum func(*trainer, []example)) (square float64) {
	sum(n.trainer, n.with)
	with := n.gradient.Clone()
	sum(n.trainer, n.without)
	for i, x := range n.gradient.Data {
		square += math.Pow(float64(with.Data[i])-float64(x), 2)
	}
	return square
}

func TestOneTripleMovesTheSumByAtMostTheSensitivity(t *testing.T) {
	for _, model := range kge.Models() {
		t.Run(model, rapid.MakeCheck(func(t *rapid.T) {
			n := drawNeighbours(model).Draw(t, "neighbours")
			require.LessOrEqual(t, n.squaredShift((*trainer).sumClipped), float64(sensitivity*sensitivity))
		}))
	}
}

func sumClippedPerDirection(t *trainer, batch []example) {
	w := newWorker(&t.objective)
	for _, e := range batch {
		r := t.relations[e.Relation]
		w.source.Seed(e.seed, 0)
		w.gradient.Reset()
		w.addDirection(e.Head, r.forward, e.Tail, r.Tails)
		t.sum.add(w.gradient)
		if r.inverted {
			w.gradient.Reset()
			w.addDirection(e.Tail, r.inverse, e.Head, r.Heads)
			t.sum.add(w.gradient)
		}
	}
	t.sum.drain(t.gradient)
}

func TestSensitivityIsReachedAndClippingPerDirectionBreaksIt(t *testing.T) {
	for _, model := range kge.Models() {
		var joint, perDirection, selfLoops float64
		for seed := range 100 {
			n := drawNeighbours(model).Example(seed)
			joint = max(joint, n.squaredShift((*trainer).sumClipped))
			perDirection = max(perDirection, n.squaredShift(sumClippedPerDirection))
			for _, e := range n.with {
				if e.Head == e.Tail {
					n.with, n.without = []example{e}, nil
					selfLoops = max(selfLoops, n.squaredShift((*trainer).sumClipped))
				}
			}
		}
		assert.InDelta(t, 0.995, math.Sqrt(joint)/sensitivity, 0.005, model)
		assert.InDelta(t, 0.995, math.Sqrt(selfLoops)/sensitivity, 0.005, model)
		assert.Greater(t, math.Sqrt(perDirection)/sensitivity, 1.3, model)
	}
}

func TestSensitivityHoldsWhereFloat32WouldRound(t *testing.T) {
	tr := mustTrainer(t, Schema{vocabulary(3), []Relation{{Name: "r"}}}, nil, DefaultConfig(), 1)
	// The sums pass 2²⁴, where float32 stops holding every integer.
	batch := slices.Repeat([]example{{graph.Triple{Head: 0, Tail: 1}, 7}}, 40_000)
	for _, size := range []int{5000, 10_001, 20_002, len(batch)} {
		n := neighbours{tr, batch[:size], batch[1:size]}
		assert.LessOrEqual(t, n.squaredShift((*trainer).sumClipped), float64(sensitivity*sensitivity))
	}
	assert.Equal(t, float32(exactInFloat32), max(slices.Max(tr.gradient.Data), -slices.Min(tr.gradient.Data)))
}

func TestGradientThatIsNotFiniteCountsForNothing(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		sum, gradient := newClippedSum(1, 2, 1), learn.NewSparseRows(1, 2)
		copy(gradient.Row(0), []float32{1, float32(bad)})
		sum.add(gradient)
		assert.Equal(t, []int64{0, 0}, sum.totals)
	}
}
