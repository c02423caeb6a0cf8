package kge_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// BenchmarkTrain times whole runs of 20 epochs, so that most of the triples
// that it counts still break their margins and cost a full step.
func BenchmarkTrain(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	facts := make([]graph.Fact, 150_000)
	for i := range facts {
		facts[i] = graph.Fact{Head: fmt.Sprint(random.IntN(50_000)), Relation: fmt.Sprint(random.IntN(10)), Tail: fmt.Sprint(random.IntN(50_000))}
	}
	g, err := graph.New(graph.Entities(facts), facts)
	require.NoError(b, err)
	for _, model := range kge.Models() {
		b.Run(model, func(b *testing.B) {
			config := kge.DefaultConfig()
			config.Model, config.Epochs = model, 20
			for b.Loop() {
				_, err := kge.Train(b.Context(), g, config, random, nil)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.N*config.Epochs*len(g.Triples))/b.Elapsed().Seconds(), "triples/s")
		})
	}
}
