package attacks

import (
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A contest finds out which kinds of link are relations. Every entity that the
// silo knows has a partner, so each shares one vote among its pairs, and a kind
// is trusted as far as its pairs win votes. The ends of a two-step path tend to
// lose to the entity between them, and lose by more as their kind's trust falls.
type contest struct {
	pairs    []Pair
	entities int
	strength []float32     // by pair: see strengthOf
	chances  matrix.Matrix // by pair and kind
	trust    []float32     // by kind, at most 1
	claims   []float32     // by entity: the total claim on its vote
}

// Siblings are the nearest pairs of all, so they may not earn trust by votes.
const siblingTrust = 0.02

// strengthOf turns likeness, as a share of the typical best, into a pull on votes.
func strengthOf(likeness float32) float32 {
	const temperature = 0.06
	return float32(math.Exp(float64(max(-2, min(2, likeness-1)) / temperature)))
}

func holdContest(r *relations, pairs []Pair) *contest {
	const rounds = 4
	c := &contest{pairs: pairs, entities: r.rows.Rows, chances: matrix.New(len(pairs), kinds), trust: firstTrust(r)}
	likeness := make([]float32, len(pairs))
	parallel.Chunks(len(pairs), 1024, func(lo, hi int) {
		reader := r.newReader()
		for i := lo; i < hi; i++ {
			likeness[i] = reader.read(pairs[i], c.chances.Row(i))
		}
	})
	typical := r.typical
	if r.geometry.multiplies { // likeness is then not that of content
		best := make([]float32, c.entities)
		for i, p := range pairs {
			best[p.Head], best[p.Tail] = max(best[p.Head], likeness[i]), max(best[p.Tail], likeness[i])
		}
		typical = quantile(best, 0.8)
	}
	for _, l := range likeness {
		c.strength = append(c.strength, strengthOf(l/(typical+tiny)))
	}

	for range rounds {
		c.claims = c.totals(c.claim)
		c.revise()
	}
	// A relation is no less true for winning fewer votes than another.
	for kind, trust := range c.trust {
		odds := float32(math.Pow(float64(4*trust), 3))
		c.trust[kind] = 0.01 + odds/(1+odds)
	}
	c.claims = c.totals(c.claim)
	return c
}

// firstTrust doubts short translations, which are mostly between siblings.
func firstTrust(r *relations) []float32 {
	length := lengths(r.centres)
	trust := make([]float32, kinds)
	for kind := range trust {
		trust[kind] = float32(math.Pow(max(0.3, float64(length[2*kind]/(slices.Max(length)+tiny))), 3))
	}
	trust[0] = siblingTrust
	return trust
}

// revise sets each kind's trust by the votes that its contenders win on average.
func (c *contest) revise() {
	// The head start keeps a rare kind from winning by luck.
	votes, contenders := slices.Repeat([]float32{1}, kinds), slices.Repeat([]float32{20}, kinds)
	bar := strengthOf(0.8)
	for i, p := range c.pairs {
		if c.strength[i] > bar {
			kernel.Axpy(c.strength[i]/c.claims[p.Head]+c.strength[i]/c.claims[p.Tail], c.chances.Row(i), votes)
			kernel.Axpy(1, c.chances.Row(i), contenders)
		}
	}
	for kind := range kinds {
		c.trust[kind] *= votes[kind] / contenders[kind]
	}
	kernel.Scale(1/slices.Max(c.trust[1:]), c.trust)
	c.trust[0] = siblingTrust
}

// credit returns the trust in a pair's kind.
func (c *contest) credit(pair int) float32 { return kernel.Dot(c.chances.Row(pair), c.trust) }

func (c *contest) claim(pair int) float32 { return c.strength[pair] * c.credit(pair) }

// share returns the votes that a pair wins from its two ends.
func (c *contest) share(pair int) float32 {
	p, claim := c.pairs[pair], c.claim(pair)
	return claim/c.claims[p.Head] + claim/c.claims[p.Tail]
}

// totals adds up, for each entity, a value of its pairs. It starts from the
// strength of having no partner, to which entities unknown to the silo lose.
func (c *contest) totals(of func(pair int) float32) []float32 {
	totals := slices.Repeat([]float32{strengthOf(0.75)}, c.entities)
	for i, p := range c.pairs {
		value := of(i)
		totals[p.Head] += value
		totals[p.Tail] += value
	}
	return totals
}
