package kge_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/matrix"
)

func score(model kge.Model, triple kge.Rows) float32 {
	query, scores := make([]float32, len(triple.Head)), make([]float32, 1)
	model.Query(query, triple.Head, triple.Relation)
	model.Scores(scores, query, matrix.Matrix{Rows: 1, Cols: len(query), Data: triple.Tail}, []int32{0})
	return scores[0]
}

func TestScoresEqualPyKEENs(t *testing.T) {
	text, err := os.ReadFile("testdata/pykeen.json")
	require.NoError(t, err)
	var cases []struct {
		kge.Rows
		Model string
		Score float32
	}
	require.NoError(t, json.Unmarshal(text, &cases))
	require.Len(t, cases, 3*len(kge.Models()))
	for _, c := range cases {
		assert.InDelta(t, c.Score, score(kge.ModelNamed(c.Model), c.Rows), 3e-4, c.Model)
	}
}

func eachModel(t *testing.T, test func(t *testing.T, model kge.Model, unitRow func() []float32)) {
	for _, name := range kge.Models() {
		t.Run(name, func(t *testing.T) {
			model, random := kge.ModelNamed(name), rand.New(rand.NewPCG(3, 4))
			test(t, model, func() []float32 {
				row := make([]float32, model.Width(5))
				learn.Uniform(row, 1, random)
				kernel.Normalize(row)
				return row
			})
		})
	}
}

func TestBackwardMatchesFiniteDifferences(t *testing.T) {
	eachModel(t, func(t *testing.T, model kge.Model, unitRow func() []float32) {
		const weight, h = -2, 0.02
		triple := kge.Rows{Head: unitRow(), Relation: unitRow(), Tail: unitRow()}
		width := len(triple.Head)
		gradient := kge.Rows{Head: make([]float32, width), Relation: make([]float32, width), Tail: make([]float32, width)}
		query := make([]float32, width)
		model.Query(query, triple.Head, triple.Relation)
		model.Backward(gradient, weight, triple, query, make([]float32, 2*width))
		for _, part := range [][2][]float32{{triple.Head, gradient.Head}, {triple.Relation, gradient.Relation}, {triple.Tail, gradient.Tail}} {
			for range 10 {
				// Scores are defined on unit rows, so the direction is along the sphere.
				row, direction := part[0], unitRow()
				kernel.Axpy(-kernel.Dot(direction, row), row, direction)
				kernel.Axpy(h, direction, row)
				above := score(model, triple)
				kernel.Axpy(-2*h, direction, row)
				below := score(model, triple)
				kernel.Axpy(h, direction, row)
				assert.InDelta(t, weight*(above-below)/(2*h), kernel.Dot(part[1], direction), 0.02)
			}
		}
	})
}

func TestRelateGivesThePairsBestRelation(t *testing.T) {
	eachModel(t, func(t *testing.T, model kge.Model, unitRow func() []float32) {
		best := kge.Rows{Head: unitRow(), Relation: unitRow(), Tail: unitRow()}
		model.Relate(best.Relation, best.Head, best.Tail)
		model.Constrain(best.Relation)
		for range 100 {
			other := kge.Rows{Head: best.Head, Relation: unitRow(), Tail: best.Tail}
			model.Constrain(other.Relation)
			assert.Greater(t, score(model, best), score(model, other))
		}
	})
}
