package kge

import (
	"context"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// Embeddings are a trained model: a row for every entity of the vocabulary,
// whether or not it is in a triple, and one for every relation.
type Embeddings struct {
	Model     Model
	Entities  matrix.Matrix
	Relations matrix.Matrix
}

// Train embeds a graph, on all cores. The same generator state gives the same
// rows at any number of them. After each epoch it calls progress, unless that is nil.
func Train(ctx context.Context, g *graph.Graph, config Config, random *rand.Rand, progress func(done, total int)) (*Embeddings, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	t := newTrainer(g, config, learn.Fork(random))
	for epoch := range config.Epochs {
		t.schedule.deal(g.Triples, t.random)
		for _, round := range t.random.Perm(buckets) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			parallel.For(buckets, func(bucket int) { t.workers[bucket].run(round, bucket) })
			t.stepRelations()
		}
		if progress != nil {
			progress(epoch+1, config.Epochs)
		}
	}
	return &Embeddings{t.model, t.entities.Matrix, t.relations}, nil
}

type trainer struct {
	config   Config
	model    Model
	triples  []graph.Triple
	random   *rand.Rand
	schedule *schedule
	workers  [buckets]*worker

	entities *learn.UnitRows
	// Every task reads the relations, so they move only between rounds.
	relations       matrix.Matrix
	relationSquares []float32
}

func newTrainer(g *graph.Graph, config Config, random *rand.Rand) *trainer {
	t := &trainer{
		config:          config,
		model:           models[config.Model],
		triples:         g.Triples,
		random:          random,
		schedule:        newSchedule(g.Entities.Len()),
		entities:        learn.NewUnitRows(matrix.New(g.Entities.Len(), config.Width()), config.Rate),
		relations:       matrix.New(g.Relations.Len(), config.Width()),
		relationSquares: make([]float32, g.Relations.Len()),
	}
	for b := range t.workers {
		t.workers[b] = newWorker(t)
	}
	parallel.For(buckets, func(b int) {
		for _, e := range t.schedule.members(b) {
			randomDirection(t.entities.Row(int(e)), t.workers[b].random)
		}
	})
	for r := range t.relations.Rows {
		randomDirection(t.relations.Row(r), random)
		t.model.Constrain(t.relations.Row(r))
	}
	return t
}

func randomDirection(row []float32, random *rand.Rand) {
	learn.Uniform(row, 1, random)
	kernel.Normalize(row)
}

// stepRelations takes one Adagrad step on the gradients that a round gathered.
func (t *trainer) stepRelations() {
	sums := t.workers[0].relationGradients
	for _, w := range t.workers[1:] {
		for _, r := range w.relationGradients.Touched() {
			kernel.Axpy(1, w.relationGradients.Row(r), sums.Row(r))
		}
		w.relationGradients.Reset()
	}
	for _, r := range sums.Touched() {
		row, gradient := t.relations.Row(int(r)), sums.Row(r)
		t.relationSquares[r] += kernel.Dot(gradient, gradient) + tiny
		// A step is relative to the row's length, which differs widely between models.
		squaredLength := max(1, kernel.Dot(row, row))
		kernel.Axpy(-float32(t.config.Rate)*learn.Sqrt(squaredLength/t.relationSquares[r]), gradient, row)
		t.model.Constrain(row)
	}
	sums.Reset()
}
