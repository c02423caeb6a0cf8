package attacks

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

func init() { register(Attack{Name: "trained", Knowledge: Triples, Membership: trained}) }

// trained learns from the known triples what a linked pair looks like.
func trained(e *Evidence, known []graph.Triple) func(Pair) float32 {
	scores := learnPairs(e, known, contrast)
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
// true one before it, with the tail of another triple of its relation.
func contrast(triples []graph.Triple, random *rand.Rand) []Pair {
	const perTriple, enough = 8, 8000
	byRelation := make(map[int32][]graph.Triple)
	for _, t := range triples {
		byRelation[t.Relation] = append(byRelation[t.Relation], t)
	}
	var pairs []Pair
	for range min(enough, perTriple*len(triples)) {
		t := triples[random.IntN(len(triples))]
		u := byRelation[t.Relation][random.IntN(len(byRelation[t.Relation]))]
		if t.Head != u.Head && t.Tail != u.Tail && t.Head != u.Tail {
			pairs = append(pairs, Pair{t.Head, t.Tail}, Pair{t.Head, u.Tail})
		}
	}
	return pairs
}
