package attacks

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

var refit = flag.Bool("fit", false, "fit the judges again, which takes some minutes")

// A lesson is an inquiry whose answers are known.
type lesson struct {
	*inquiry
	linked  map[Pair]bool
	present map[int32]bool
}

func TestFitJudges(t *testing.T) {
	if !*refit {
		t.Skip("needs -fit")
	}
	t.Run("adding", func(t *testing.T) { fitBench(t, "judges/adding.json", 64, 16, 9000, "transe") })
	t.Run("multiplying", func(t *testing.T) {
		fitBench(t, "judges/multiplying.json", 24, 0, 5000, "distmult", "complex", "rotate")
	})
}

func fitBench(t *testing.T, path string, mixed, plain int, mostEntities float64, models ...string) {
	var lessons []lesson
	for i := range mixed + plain {
		lessons = append(lessons, drawLessons(t, uint64(i), mostEntities, i >= mixed, models[i%len(models)])...)
	}
	var stored storedBench
	for round := range rounds {
		judge := fitJudge(lessons, func(l lesson) int { return len(l.pairs) }, 16_000,
			func(l lesson) func([]float32, int) []float32 { return l.describe },
			func(l lesson, i int) bool { return l.linked[l.pairs[i].Unordered()] })
		parallel.For(len(lessons), func(i int) { lessons[i].hear(judge) })
		stored[round] = judge.tensors()
	}
	stored[rounds] = fitJudge(lessons, func(l lesson) int { return l.Rows.Rows }, 2000,
		func(l lesson) func([]float32, int) []float32 {
			describe := l.portraits()
			return func(features []float32, i int) []float32 { return describe(features, int32(i)) }
		},
		func(l lesson, i int) bool { return l.present[int32(i)] }).tensors()
	text, err := json.Marshal(stored)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(text, '\n'), 0o644))
}

// fitJudge learns from at most so many of each lesson's cases, and keeps four decimals.
func fitJudge(lessons []lesson, cases func(lesson) int, most int, describer func(lesson) func([]float32, int) []float32, isTrue func(lesson, int) bool) *classifier {
	var features matrix.Matrix
	var labels []bool
	random := rand.New(rand.NewPCG(5, 1))
	for _, l := range lessons {
		picks, describe := random.Perm(cases(l))[:min(most, cases(l))], describer(l)
		slices.Sort(picks)
		for _, i := range picks {
			features.Data, labels = describe(features.Data, i), append(labels, isTrue(l, i))
		}
	}
	features.Rows, features.Cols = len(labels), len(features.Data)/len(labels)
	judge := newJudge(features.Cols)
	judge.fit(features, func(row int) bool { return labels[row] }, course{steps: 30_000, rate: 0.005, decay: 1e-4}, random)
	for _, tensor := range judge.tensors() {
		for i, value := range tensor.Data {
			tensor.Data[i] = float32(math.Round(float64(value)*1e4) / 1e4)
		}
	}
	return judge
}

// drawLessons embeds a made-up graph, or as under mean fusion a few of them, with
// settings around the defaults, and opens inquiries at little noise and at more.
func drawLessons(t *testing.T, seed uint64, mostEntities float64, plain bool, model string) []lesson {
	s := sketch{Rand: rand.New(rand.NewPCG(6, seed))}
	config, entities, silos := kge.DefaultConfig(), int(s.between(1500, mostEntities)), 1
	config.Model = model
	if plain {
		entities += int(mostEntities) * 2 / 3
	}
	if s.IntN(3) == 0 {
		config.Dim, config.Epochs, config.Margin = int(s.between(64, 256)), int(s.between(25, 100)), s.between(0.5, 1.5)
		config.RelationMargin *= float64(s.IntN(2))
	}
	if s.IntN(6) == 0 {
		entities, silos = entities/2, 2+s.IntN(2)
	}
	truth, total := lesson{linked: make(map[Pair]bool), present: make(map[int32]bool)}, matrix.New(entities, config.Width())
	for range silos {
		g := drawGraph(s.Rand, entities, plain)
		for _, triple := range g.Triples {
			truth.linked[Pair{triple.Head, triple.Tail}.Unordered()] = true
			truth.present[triple.Head], truth.present[triple.Tail] = true, true
		}
		kernel.Axpy(1, embed(t, g, config, s.IntN(5) > 0, seed).Entities.Data, total.Data)
	}
	var lessons []lesson
	noises := []float64{max(0, s.Float64()-0.6), s.between(0.5, 2.2)} // their lengths beside a row's
	if plain {
		noises[0] = s.between(0.3, 1.2)
	}
	for _, noise := range noises {
		e, err := Examine(t.Context(), fed.Upload{Model: model, Rows: perturbed(total, noise/math.Sqrt(float64(total.Cols)), s.Uint64())})
		require.NoError(t, err)
		truth.inquiry = e.openInquiry()
		lessons = append(lessons, truth)
	}
	return lessons
}

func embed(t *testing.T, g *graph.Graph, config kge.Config, inverses bool, seed uint64) *kge.Embeddings {
	var err error
	if inverses {
		g, err = g.Enrich(graph.Rules{Inverses: []string{"*"}})
		require.NoError(t, err)
	}
	trained, err := kge.Train(t.Context(), g, config, rand.New(rand.NewPCG(7, seed)), nil)
	require.NoError(t, err)
	return trained
}

func perturbed(rows matrix.Matrix, sigma float64, seed uint64) matrix.Matrix {
	rows, random := rows.Clone(), learn.Fork(rand.New(rand.NewPCG(8, seed)))
	for i := range rows.Data {
		rows.Data[i] += float32(sigma * random.NormFloat64())
	}
	normalize(rows)
	return rows
}
