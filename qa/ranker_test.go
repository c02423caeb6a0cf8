package qa

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A toy is a world of people, each linked to a thing that has a colour and a
// size. One wording asks for the colour of a person's thing, and the other for its size.
type toy struct {
	config   Config
	known    Knowledge
	examples []Example
}

func newToy(config Config, people, rowWidth, questionWidth int) toy {
	const values = 5
	random := rand.New(rand.NewPCG(7, 8))
	noise := func(rows, cols int) matrix.Matrix {
		m := matrix.New(rows, cols)
		learn.Uniform(m.Data, 1, random)
		return m
	}
	entities := 2*people + 2*values
	w := toy{config: config, known: Knowledge{Relate: kge.ModelNamed("transe").Relate}}
	for range 3 {
		rows := noise(entities, rowWidth)
		for e := range entities {
			kernel.Normalize(rows.Row(e))
		}
		w.known.Rows = append(w.known.Rows, rows)
	}
	tokens := 1
	if config.ReadsTokens() {
		tokens = 3
	}
	wordings := []matrix.Matrix{noise(tokens, questionWidth), noise(tokens, questionWidth)}
	var edges []graph.Edge
	for person := range int32(people) {
		thing := int32(people) + person
		edges = append(edges, graph.NewEdge(person, thing))
		for kind, wording := range wordings {
			answer := int32(2*people + kind*values + random.IntN(values))
			edges = append(edges, graph.NewEdge(thing, answer))
			w.examples = append(w.examples, Example{wording, person, []int32{answer}})
		}
	}
	w.known.Neighbours = graph.NewNeighbours(entities, edges)
	return w
}

func (w toy) ranker(t testing.TB) Ranker {
	ranker, err := NewRanker(w.config, w.known, w.examples, rand.New(rand.NewPCG(1, 2)))
	require.NoError(t, err)
	return ranker
}

func (w toy) mrr(t *testing.T, ranker Ranker, examples []Example) float64 {
	ranks, err := Evaluate(t.Context(), ranker, examples)
	require.NoError(t, err)
	return Summarize(ranks).MRR
}

func eachRanker(t *testing.T, test func(t *testing.T, config Config)) {
	for name, change := range map[string]func(*Config){
		"anchor":         func(c *Config) { c.Ranker = "anchor" },
		"no anchor":      func(c *Config) { c.Ranker, c.Anchor = "anchor", false },
		"relchain":       func(c *Config) { c.Ranker = "relchain" },
		"path":           func(*Config) {},
		"path of 3 hops": func(c *Config) { c.Hops = 3 },
	} {
		t.Run(name, func(t *testing.T) {
			config := DefaultConfig()
			config.Hidden1, config.Hidden2, config.StepWidth, config.Components, config.Kinds = 24, 16, 16, 4, 6
			config.Batch, config.Rate = 16, 0.01
			change(&config)
			test(t, config)
		})
	}
}

// gradients pairs each of a ranker's trained vectors with its gradient.
func gradients(ranker Ranker) map[string][2][]float32 {
	pairs := map[string][2][]float32{}
	add := func(weights *learn.Weights) {
		for _, w := range weights.All {
			pairs[w.Name] = [2][]float32{w.Value.Data, w.Gradient.Clone().Data}
		}
	}
	var head *cosineHead
	switch r := ranker.(type) {
	case *path:
		add(&r.weights)
		ofEdges := make([]float32, r.memory.scores.Cols)
		for _, edge := range r.memory.gradients.Touched() {
			ofEdges[edge] = r.memory.gradients.Row(edge)[0]
		}
		pairs["memory"] = [2][]float32{r.memory.scores.Data, ofEdges}
		return pairs
	case anchor:
		head = r.cosineHead
	case *relChain:
		head = r.cosineHead
	}
	add(&head.weights)
	for i, silo := range head.scorer.(concatenation) {
		add(&silo.weights)
		ofRows := matrix.New(silo.rows.Rows, silo.rows.Cols)
		for _, row := range silo.rowGradients.Touched() {
			copy(ofRows.Row(int(row)), silo.rowGradients.Row(row))
		}
		pairs[fmt.Sprint("rows.", i)] = [2][]float32{silo.rows.Data, ofRows.Data}
	}
	return pairs
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachRanker(t, func(t *testing.T, config Config) {
		w := newToy(config, 12, 8, 10)
		source := rand.NewPCG(1, 2)
		inputs := newStandardizer(10)
		inputs.fit(w.examples)
		ranker := rankers[config.Ranker](blueprint{Config: config, Knowledge: w.known, inputs: inputs, random: rand.New(source), examples: w.examples})
		measure := func() (loss, squaredLength float32) {
			source.Seed(3, 4) // the same dropout every time
			loss, squaredLength, err := ranker.Gradient(w.examples[:4])
			require.NoError(t, err)
			return loss, squaredLength
		}
		_, reported := measure()
		var total float32
		for name, pair := range gradients(ranker) {
			values, gradient := pair[0], pair[1]
			length := learn.Sqrt(kernel.Dot(gradient, gradient))
			if name != "memory" { // its steps are bounded without clipping
				total += length * length
			}
			if name == "reader.attention.bias" { // a softmax ignores it
				assert.Less(t, length, float32(1e-5))
				continue
			}
			// Along the gradient the slope is its length, and along any other direction its part of that.
			tilted := make([]float32, len(values))
			learn.Uniform(tilted, 1, rand.New(rand.NewPCG(5, 6)))
			kernel.Normalize(tilted)
			for _, tilt := range []float32{0, 1} {
				const h = 2e-3
				direction := make([]float32, len(values))
				kernel.Combine(direction, 1/length, gradient, tilt, tilted)
				kernel.Axpy(h, direction, values)
				above, _ := measure()
				kernel.Axpy(-2*h, direction, values)
				below, _ := measure()
				kernel.Axpy(h, direction, values)
				assert.InDelta(t, kernel.Dot(gradient, direction), (above-below)/(2*h), float64(0.03*length+1.5e-4), name)
			}
		}
		assert.InEpsilon(t, total, reported, 1e-4, "the length that is clipped")
	})
}

func TestRankersLearnAndReloadOnAnyNumberOfCores(t *testing.T) {
	eachRanker(t, func(t *testing.T, config Config) {
		fit := func() (toy, Ranker, float64) {
			w := newToy(config, 150, 32, 10)
			ranker, best := w.ranker(t), 0.0
			assert.Less(t, w.mrr(t, ranker, w.examples[200:]), 0.7)
			require.NoError(t, Fit(t.Context(), ranker, config, w.examples[:200], w.examples[200:], rand.New(rand.NewPCG(3, 4)),
				func(epoch Epoch, _ bool) error { best = max(best, epoch.Dev.MRR); return nil }))
			return w, ranker, best
		}
		w, ranker, best := fit()
		assert.Greater(t, best, 0.9)
		assert.Equal(t, best, w.mrr(t, ranker, w.examples[200:]), "the best epoch is kept")

		weights := map[string]matrix.Matrix{}
		ranker.Export(weights)
		loaded, err := LoadRanker(config, w.known, weights)
		require.NoError(t, err)
		want, err := ranker.Score(w.examples)
		require.NoError(t, err)

		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
		_, again, _ := fit()
		for _, twin := range []Ranker{loaded, again} {
			got, err := twin.Score(w.examples)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	})
}

func TestRestoreUndoesTunedRows(t *testing.T) {
	config := DefaultConfig()
	config.Ranker = "anchor"
	w := newToy(config, 10, 8, 4)
	ranker := w.ranker(t)
	step := func() {
		_, _, err := ranker.Gradient(w.examples)
		require.NoError(t, err)
		require.NoError(t, ranker.Step(0.01, 1))
	}
	step()
	require.NoError(t, ranker.Keep())
	kept := w.known.Rows[0].Clone()
	step()
	step()
	assert.NotEqual(t, kept, w.known.Rows[0])
	require.NoError(t, ranker.Restore())
	assert.Equal(t, kept, w.known.Rows[0])
}

func TestAllEntitiesScoreAsTheyDoAmongNeighbours(t *testing.T) {
	config := DefaultConfig()
	config.Ranker = "anchor"
	w := newToy(config, 10, 8, 4)
	some, err := w.ranker(t).Score(w.examples)
	require.NoError(t, err)
	w.config.Candidates, w.known.Neighbours = "all", nil
	all, err := w.ranker(t).Score(w.examples)
	require.NoError(t, err)
	for q, scores := range some {
		for i, candidate := range scores.Candidates {
			assert.InDelta(t, scores.Values[i], all[q].Values[candidate], 1e-5)
		}
	}
}

// BenchmarkHead trains at the paper's sizes. A head runs on every question of a
// batch, whether or not another has the same wording.
func BenchmarkHead(b *testing.B) {
	config := DefaultConfig()
	config.Ranker = "anchor"
	w := newToy(config, 20_000, 256, 768)
	random := rand.New(rand.NewPCG(1, 2))
	var edges []graph.Edge // six or seven neighbours each make about fifty candidates
	for range 130_000 {
		edges = append(edges, graph.NewEdge(random.Int32N(20_000), 20_000+random.Int32N(20_000)))
	}
	w.known.Neighbours, w.examples = graph.NewNeighbours(w.known.Rows[0].Rows, graph.Union(edges)), w.examples[:12_800]
	for i := range w.examples {
		example := &w.examples[i]
		example.Vectors, example.Answers = matrix.New(1, 768), w.known.Neighbours.First(example.Topic, 1)
		learn.Uniform(example.Vectors.Data, 1, random)
	}
	ranker := w.ranker(b)
	for b.Loop() {
		_, err := learnFrom(b.Context(), ranker, config, w.examples, 1e-4)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.N*len(w.examples))/b.Elapsed().Seconds(), "questions/s")
}
