package private

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// relationRate is the length of a relation's first step, as a share of its row's.
const relationRate = 0.05

// Train embeds the facts by DP-SGD and returns a unit row for every entity of
// the schema. The facts are base triples: Train adds the inverse of each
// relation for which inverses, unless it is nil, reports true. Of model it uses
// Model, Dim, Negatives and Margin. After each step it calls progress, unless
// that is nil. The result does not depend on the number of cores.
//
// Use a secret for one release only. Used again, it gives independent randomness
// if anything has changed, but the same rows if not, and that shows.
//
// # Why it is differentially private
//
// Its cost is [Config.Event]: Steps Gaussian mechanisms with this noise
// multiplier, each on a Poisson sample at SampleRate.
//
//  1. The parameters' shape and their first values' distribution are public.
//  2. In a step, each distinct triple is sampled with probability exactly
//     SampleRate and gets a seed for its negatives. All these draws are
//     independent, so the runs on two neighbouring graphs can be coupled to give
//     each shared triple the same ones. An empty batch is noised like any other.
//  3. What a triple contributes depends on itself, its seed, the schema and the
//     current parameters, and on no other triple. It is clipped as one vector,
//     inverse and negatives included.
//  4. Contributions are added as integers, so the two sums differ by that one
//     vector exactly, however large the batch.
//  5. Every coordinate of the sum gets noise from [dp.AddGaussian], whose negligible
//     addition to δ applies, under a key of the step's own. Adagrad and the rows'
//     constraints see the noised sum alone, and so are post-processing.
func Train(ctx context.Context, schema Schema, facts []graph.Fact, inverses func(relation string) bool,
	model kge.Config, config Config, noiseMultiplier float64, secret dp.Secret, progress func(done, total int),
) (matrix.Matrix, error) {
	if err := errors.Join(model.Validate(), config.Validate(), input.Range("noise-multiplier", noiseMultiplier, 1e-2, 1e6)); err != nil {
		return matrix.Matrix{}, err
	}
	t, err := newTrainer(schema, facts, inverses, model, config, noiseMultiplier, secret)
	if err != nil {
		return matrix.Matrix{}, err
	}
	for step := range config.Steps {
		if err := ctx.Err(); err != nil {
			return matrix.Matrix{}, err
		}
		if err := t.measure(step); err != nil {
			return matrix.Matrix{}, err
		}
		t.descend()
		if progress != nil {
			progress(step+1, config.Steps)
		}
	}
	return t.entities.Clone(), nil
}

type trainer struct {
	objective
	config          Config
	noiseMultiplier float64
	key             dp.Secret
	triples         []graph.Triple

	sum             *clippedSum
	gradient        matrix.Matrix // of all the parameters, in grid units
	entities        *learn.UnitRows
	relationSquares []float32
}

func newTrainer(schema Schema, facts []graph.Fact, inverses func(string) bool,
	model kge.Config, config Config, noiseMultiplier float64, secret dp.Secret,
) (*trainer, error) {
	schema, err := schema.resolve()
	if err != nil {
		return nil, err
	}
	triples, err := schema.number(facts)
	if err != nil {
		return nil, err
	}
	o := newObjective(schema, inverses, model)
	rows, width, entities := o.parameters.Rows, o.parameters.Cols, schema.Entities.Len()
	// With every input in the key, two different runs never share their noise.
	key := secret.Derive("dp-sgd", fmt.Sprint(entities, o.relations, model, config, noiseMultiplier, triples))
	o.initialize(model.Dim, learn.Fork(key.Derive("rows").Rand()))
	return &trainer{
		objective:       o,
		config:          config,
		noiseMultiplier: noiseMultiplier,
		key:             key,
		triples:         triples,
		sum:             newClippedSum(rows, width, config.Clip),
		gradient:        matrix.New(rows, width),
		entities:        learn.NewUnitRows(o.parameters.Slice(0, entities), config.Rate),
		relationSquares: make([]float32, rows-entities),
	}, nil
}

// measure sets gradient to a step's noised sum. Nothing else reads the triples.
func (t *trainer) measure(step int) error {
	t.sumClipped(t.batch(step))
	return dp.AddGaussian(t.gradient.Data, t.noiseMultiplier*sensitivity, t.key.Derive("noise", strconv.Itoa(step)))
}

func (t *trainer) batch(step int) []example {
	random := t.key.Derive("batch", strconv.Itoa(step)).Rand()
	var batch []example
	for _, triple := range t.triples {
		if dp.Bernoulli(t.config.SampleRate, random) {
			batch = append(batch, example{triple, random.Uint64()})
		}
	}
	return batch
}

// sumClipped sets gradient to the sum of the batch's clipped gradients. The sum
// is exact, so it does not matter how the batch is cut.
func (t *trainer) sumClipped(batch []example) {
	parallel.Chunks(len(batch), len(batch)/runtime.GOMAXPROCS(0)+1, func(lo, hi int) {
		w := newWorker(&t.objective)
		for _, e := range batch[lo:hi] {
			t.sum.add(w.differentiate(e))
		}
	})
	t.sum.drain(t.gradient)
}

// descend takes an Adagrad step, which needs no batch size to divide by.
func (t *trainer) descend() {
	parallel.Chunks(t.entities.Rows, rowsPerTask, func(lo, hi int) {
		for e := lo; e < hi; e++ {
			t.entities.Descend(int32(e), t.gradient.Row(e))
		}
	})
	for r := range t.relationSquares {
		row, gradient := t.parameters.Row(t.entities.Rows+r), t.gradient.Row(t.entities.Rows+r)
		t.relationSquares[r] += kernel.Dot(gradient, gradient)
		kernel.Axpy(-relationRate*learn.Sqrt(max(1, kernel.Dot(row, row))/max(1, t.relationSquares[r])), gradient, row)
		t.model.Constrain(row)
	}
}
