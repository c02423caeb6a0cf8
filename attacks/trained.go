package attacks

import (
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

func init() { register(Attack{Name: "trained", Knowledge: Triples, Membership: trained}) }

// trained learns from the known triples what a linked pair looks like.
func trained(e *Evidence, known []graph.Triple) func(Pair) float32 {
	scores := learnPairs(e, known, e.inquiry().contrast)
	return func(p Pair) float32 { return scores([]Pair{p})[0] }
}

// learnPairs returns a function that scores pairs. It learns from the true and
// false pairs, in turn, that examples makes of some known triples.
//
// Features draw on known triples too, and would flatter those same triples. So
// there are several classifiers, each of which takes its examples from one fold
// and its features from the rest, and their scores are added.
func learnPairs(e *Evidence, known []graph.Triple, examples func([]graph.Triple, *rand.Rand) []Pair) func([]Pair) []float32 {
	const folds = 3
	var describers [folds]*describer
	var classifiers [folds]*classifier
	q := e.inquiry()
	describe := func(fold int, pairs []Pair) matrix.Matrix {
		return tabulate(len(pairs), func(features []float32, i int) []float32 { return describers[fold].describe(features, pairs[i]) })
	}
	parallel.For(folds, func(fold int) {
		var own, rest []graph.Triple
		for _, t := range known {
			if int(t.Head^t.Tail)%folds == fold { // all of a pair's triples go together
				own = append(own, t)
			} else {
				rest = append(rest, t)
			}
		}
		random := rand.New(rand.NewPCG(2, uint64(fold)))
		describers[fold] = newDescriber(q, rest)
		if pairs := examples(own, random); len(pairs) > 0 {
			classifiers[fold] = fitPairwise(describe(fold, pairs), random)
		}
	})
	return func(pairs []Pair) []float32 {
		scores := make([]float32, len(pairs))
		for fold, c := range classifiers {
			if c != nil {
				kernel.Axpy(1, c.scores(describe(fold, pairs)), scores)
			}
		}
		return scores
	}
}

// contrast returns true and presumably false pairs in turn. A false pair is the
// true one before it, with the tail of another triple of its relation. A low FPR
// turns on the likeliest false pairs, so every other one is the best of several,
// where there are so many tails that this will seldom be a true one.
func (q *inquiry) contrast(triples []graph.Triple, random *rand.Rand) []Pair {
	const perTriple, enough, mostDraws, tailsPerDraw = 8, 8000, 16, 10
	tails, different := make(map[int32][]int32), make(map[int32]int)
	for _, t := range triples {
		tails[t.Relation] = append(tails[t.Relation], t.Tail)
	}
	for relation, list := range tails {
		different[relation] = len(slices.Compact(slices.Sorted(slices.Values(list))))
	}
	var pairs []Pair
	for i := range min(enough, perTriple*len(triples)) {
		t := triples[random.IntN(len(triples))]
		var best []match
		for range 1 + i%2*min(mostDraws, different[t.Relation]/tailsPerDraw) {
			// A pair that the inquiry believes in would be no example of a false one.
			p := Pair{t.Head, tails[t.Relation][random.IntN(len(tails[t.Relation]))]}
			if p.Tail != t.Tail && p.Tail != t.Head && q.verdict(p) < -hopeless {
				best = offer(best, match{p.Tail, q.leads.likeness(p)}, 1)
			}
		}
		if best != nil {
			pairs = append(pairs, Pair{t.Head, t.Tail}, Pair{t.Head, best[0].row})
		}
	}
	return pairs
}
