// Package score runs attacks and measures them against the truth, which it
// alone sees.
//
// Start with [Embeddings]. docs/attacks.md explains the figures and controls.
package score

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Case is one silo's upload and the truth behind it.
type Case struct {
	Upload fed.Upload
	Truth  *graph.Graph // the silo's base triples, over the upload's vocabulary

	// Silos, unless nil, are all the silos whose rows the upload is the sum of, as
	// under mean fusion. Another silo's pair then counts neither for nor against an attack.
	Silos []Silo

	// Shadow, unless nil, holds rows that were trained and perturbed the same
	// way, but without the Withheld triples. See [Withhold].
	Shadow   *fed.Upload
	Withheld []graph.Triple

	// Attacks, unless nil, are run in place of [attacks.All].
	Attacks []attacks.Attack
}

// Embeddings returns the results of [Leakage] and then of [NoiseControls].
func Embeddings(ctx context.Context, c Case) ([]Result, error) {
	results, err := Leakage(ctx, c)
	if err != nil {
		return nil, err
	}
	controls, err := NoiseControls(ctx, c)
	if err != nil {
		return nil, err
	}
	return append(results, controls...), nil
}

// Leakage runs every attack on the upload and, if there is one, on the shadow.
func Leakage(ctx context.Context, c Case) ([]Result, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	results, err := c.run(ctx, c.Upload, "")
	if err != nil || c.Shadow == nil {
		return results, err
	}
	controls, err := c.run(ctx, *c.Shadow, Withheld)
	if err != nil {
		return nil, err
	}
	return append(results, controls...), nil
}

// NoiseControls runs every attack on rows of pure noise. It reads an upload's
// shape and model but not its values, so a sweep needs the results once, and
// cases that agree in those share the work on the noise.
func NoiseControls(ctx context.Context, cases ...Case) (results []Result, err error) {
	var noise fed.Upload
	var evidence *attacks.Evidence
	for _, c := range cases {
		if err := c.check(); err != nil {
			return nil, err
		}
		if rows := c.Upload.Rows; evidence == nil || noise.Model != c.Upload.Model || noise.Rows.Rows != rows.Rows || noise.Rows.Cols != rows.Cols {
			noise = fed.Upload{Silo: c.Upload.Silo, Model: c.Upload.Model, Rows: noiseRows(rows.Rows, rows.Cols)}
			if evidence, err = attacks.Examine(ctx, noise); err != nil {
				return nil, err
			}
			evidence.Budget = noiseBudget
		}
		found, err := c.measure(ctx, evidence, Noise)
		if err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	return results, nil
}

func noiseRows(rows, cols int) matrix.Matrix {
	noise := matrix.New(rows, cols)
	parallel.Chunks(len(noise.Data), 1<<22, func(lo, hi int) {
		random := generator(forNoise + uint64(lo))
		for i := lo; i < hi; i++ {
			noise.Data[i] = float32(random.NormFloat64())
		}
	})
	return noise
}

func (c Case) check() error {
	rows := c.Upload.Rows
	switch {
	case c.Truth == nil:
		return input.Errorf("silo %q: attacks are scored against the silo's triples, and none were given", c.Upload.Silo)
	case rows.Rows != c.Truth.Entities.Len():
		return input.Errorf("silo %q uploaded %d rows for %d entities; give the vocabulary that it trained on",
			c.Upload.Silo, rows.Rows, c.Truth.Entities.Len())
	case c.Silos != nil && !slices.ContainsFunc(c.Silos, func(s Silo) bool { return s.Name == c.Upload.Silo }):
		return input.Errorf("silo %q is not among the silos that its upload sums; list them all", c.Upload.Silo)
	case slices.ContainsFunc(c.Silos, func(s Silo) bool { return s.Truth == nil || s.Truth.Entities.Len() != rows.Rows }):
		return input.Errorf("silo %q: every silo in a sum needs its triples, over the same vocabulary", c.Upload.Silo)
	case c.Shadow == nil:
		return nil
	case c.Shadow.Model != c.Upload.Model || c.Shadow.Rows.Rows != rows.Rows || c.Shadow.Rows.Cols != rows.Cols:
		return input.Errorf("silo %q: the shadow differs from the upload in model or shape; train both with the same settings", c.Upload.Silo)
	}
	for _, t := range c.Withheld {
		if _, found := slices.BinarySearchFunc(c.Truth.Triples, t, graph.Triple.Compare); !found {
			return input.Errorf("silo %q: withheld triple %v is not one of its triples; withhold from the same graph", c.Upload.Silo, t)
		}
	}
	return nil
}

// noiseBudget keeps the search short where there is nothing to find.
const noiseBudget = 400_000_000

func (c Case) run(ctx context.Context, upload fed.Upload, control string) ([]Result, error) {
	evidence, err := attacks.Examine(ctx, upload)
	if err != nil {
		return nil, err
	}
	if control == Withheld && evidence.Sampled() {
		evidence.Budget /= 4
	}
	return c.measure(ctx, evidence, control)
}

func (c Case) measure(ctx context.Context, evidence *attacks.Evidence, control string) ([]Result, error) {
	heading := Result{Target: TargetEmbeddings, Adversary: Server, Silo: c.Upload.Silo, Control: control != "", ControlKind: control}
	t := newTrial(heading, c.Truth)
	if c.Silos != nil {
		t = newTrialAmong(heading, c.Silos)
	}
	if control == Withheld {
		t.trained, t.targets = pairsOf(c.Withheld).without(t.trained), c.Withheld
	}
	list := c.Attacks
	if list == nil {
		list = attacks.All()
	}
	var results []Result
	for _, attack := range list {
		found, err := t.attack(attack, evidence)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	return results, nil
}

// attack runs an attack on rows, and measures its answers to whichever question it takes.
func (t trial) attack(a attacks.Attack, e *attacks.Evidence) ([]Result, error) {
	switch {
	case a.Membership != nil:
		r, err := t.membership(a.Name, a.Knowledge, func(known []graph.Triple) func(attacks.Pair) float32 { return a.Membership(e, known) })
		if r.Sampled = e.Sampled(); r.Sampled {
			r.note("the attack knew the neighbours of a sample of the entities only, so a full search would do a little better")
		}
		return []Result{r}, err
	case a.Reconstruct != nil:
		return t.reconstruction(a, e, a.Reconstruct(e), nil), nil
	case a.Triples != nil:
		guesses := a.Triples(e)
		pairs := make([]attacks.Pair, len(guesses))
		for i, guess := range guesses {
			pairs[i] = guess.Pair
		}
		return t.reconstruction(a, e, pairs, guesses), nil
	case a.Attribute != nil:
		return t.attributes(a, e), nil
	case a.Presence != nil:
		return t.presence(a, e)
	}
	return nil, fmt.Errorf("attack %q sets none of its functions", a.Name)
}

// Scoring draws from fixed streams, one for each use, so that every attack and
// every σ meets the same pairs.
const (
	forNoise = iota
	forWithheld
	forKnown
	forMatching
	forCases
)

func generator(use uint64) *rand.Rand { return learn.Fork(rand.New(rand.NewPCG(0x5c07e, use))) }
