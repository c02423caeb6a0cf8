package private

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Correct code fails one statistical check with probability at most falseFailure,
// over the choice of seed. The package makes fewer than 100.
const falseFailure = 1e-9

func assertBinomial(t *testing.T, count, trials int, p float64, what ...any) {
	t.Helper()
	law := distuv.Binomial{N: float64(trials), P: p}
	assert.Greater(t, 2*min(law.CDF(float64(count)), law.Survival(float64(count-1))), falseFailure, what...)
}

// name returns the name of the entity that has this id in a vocabulary.
func name(id int) string { return fmt.Sprintf("e%05d", id) }

func vocabulary(size int) *graph.Vocabulary {
	names := make([]string, size)
	for id := range names {
		names[id] = name(id)
	}
	return graph.NewVocabulary(names)
}

func fact(head int, relation string, tail int) graph.Fact {
	return graph.Fact{Head: name(head), Relation: relation, Tail: name(tail)}
}

func TestEveryAdmittedTripleIsReportedAtItsRate(t *testing.T) {
	const runs = 3000
	schema := Schema{vocabulary(3), []Relation{
		{Name: "typed", Heads: []int32{2, 0, 2}, Tails: []int32{1}},
		{Name: "any"},
		{Name: "unused", Heads: []int32{1}},
		{Name: "void", Heads: []int32{}},
	}}
	facts := []graph.Fact{fact(2, "typed", 1), fact(1, "any", 1), fact(0, "any", 2), fact(0, "any", 2)}
	counts, rates := make(map[graph.Fact]int), []Rates(nil)
	for run := range uint64(runs) {
		var reported []graph.Fact
		var err error
		reported, rates, err = Randomize(schema, facts, 1, 2.5, dp.SecretFromSeed(run))
		require.NoError(t, err)
		for _, f := range reported {
			counts[f]++
		}
	}
	assert.Len(t, counts, 2+9+3)
	assert.NotContains(t, counts, fact(1, "typed", 1))
	for f, count := range counts {
		r := rates[slices.IndexFunc(rates, func(r Rates) bool { return r.Relation == f.Relation })]
		p := r.Invent
		if slices.Contains(facts, f) {
			p = r.Keep
		}
		assertBinomial(t, count, runs, p, "%v", f)
	}
}

func TestLimitIsSharedByPublicSizes(t *testing.T) {
	schema := Schema{vocabulary(1000), []Relation{
		{Name: "large"}, {Name: "small", Heads: []int32{0}, Tails: []int32{1, 2}}, {Name: "medium", Tails: []int32{0, 1, 2, 3}},
	}}
	_, rates, err := Randomize(schema, nil, 2, 300, dp.SecretFromSeed(1))
	require.NoError(t, err)
	symmetric := 1 / (1 + math.Exp(2))
	assert.InEpsilon(t, symmetric, rates[1].Invent, 1e-12)
	assert.InEpsilon(t, 1-symmetric, rates[1].Keep, 1e-12)
	for _, capped := range []Rates{rates[0], rates[2]} {
		assert.InEpsilon(t, (300-2*symmetric)/2, capped.Invent*float64(capped.Universe), 1e-12)
	}

	_, withFacts, err := Randomize(schema, []graph.Fact{fact(5, "large", 6), fact(0, "small", 1)}, 2, 300, dp.SecretFromSeed(2))
	require.NoError(t, err)
	assert.Equal(t, rates, withFacts)
}

func TestReportIsSortedAndRelationsAreIndependent(t *testing.T) {
	schema := Schema{vocabulary(20), []Relation{{Name: "a"}, {Name: "b"}}}
	reported, _, err := Randomize(schema, []graph.Fact{fact(19, "b", 3), fact(19, "a", 3)}, 1, 1000, dp.SecretFromSeed(1))
	require.NoError(t, err)
	assert.True(t, slices.IsSortedFunc(reported, func(f, g graph.Fact) int {
		return cmp.Or(cmp.Compare(f.Relation, g.Relation), cmp.Compare(f.Head, g.Head), cmp.Compare(f.Tail, g.Tail))
	}))
	pairs := make(map[string][]string)
	for _, f := range reported {
		pairs[f.Relation] = append(pairs[f.Relation], f.Head+f.Tail)
	}
	assert.NotEqual(t, pairs["a"], pairs["b"])
}

func TestInputOutsideTheSchemaIsRefused(t *testing.T) {
	typed := Relation{Name: "r", Heads: []int32{0}, Tails: []int32{1}}
	for _, c := range []struct {
		relations []Relation
		fact      graph.Fact
		want      string
	}{
		{[]Relation{typed}, fact(0, "r", 7), "not in the vocabulary"},
		{[]Relation{typed}, fact(0, "s", 1), `relation "s" is not in the schema`},
		{[]Relation{typed}, fact(1, "r", 1), "does not fit"},
		{[]Relation{typed}, fact(0, "r", 0), "does not fit"},
		{[]Relation{typed, typed}, fact(0, "r", 1), "twice"},
		{[]Relation{{Name: "r", Tails: []int32{1, 2}}}, fact(0, "r", 1), "outside the vocabulary"},
		{[]Relation{{Name: "r", Heads: []int32{0, -1}}}, fact(0, "r", 1), "outside the vocabulary"},
	} {
		schema, facts := Schema{vocabulary(2), c.relations}, []graph.Fact{c.fact}
		_, _, randomizing := Randomize(schema, facts, 1, 10, dp.SecretFromSeed(1))
		_, training := Train(t.Context(), schema, facts, nil, smallModel("transe"), DefaultConfig(), 1, dp.SecretFromSeed(1), nil)
		for _, err := range []error{randomizing, training} {
			require.ErrorContains(t, err, c.want)
			assert.True(t, input.Is(err))
		}
	}
}
