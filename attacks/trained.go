package attacks

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

func init() { register(Attack{Name: "trained", Knowledge: Triples, Membership: trained}) }

// trained learns from the known triples what a linked pair looks like.
//
// Features draw on known triples too, and would flatter those same triples. So
// there are several classifiers, each of which takes its examples from one fold
// and its features from the rest, and their scores are added.
func trained(e *Evidence, known []graph.Triple) func(Pair) float32 {
	const folds = 3
	var describers [folds]*describer
	var classifiers [folds]*classifier
	parallel.For(folds, func(fold int) {
		var examples, rest []graph.Triple
		for _, t := range known {
			if int(t.Head^t.Tail)%folds == fold { // all of a pair's triples go together
				examples = append(examples, t)
			} else {
				rest = append(rest, t)
			}
		}
		random := rand.New(rand.NewPCG(2, uint64(fold)))
		describers[fold] = newDescriber(e, rest)
		var features matrix.Matrix
		for _, p := range contrast(examples, random) {
			features.Data = describers[fold].describe(features.Data, p)
			features.Rows++
		}
		if features.Rows > 0 {
			features.Cols = len(features.Data) / features.Rows
			classifiers[fold] = fit(features, random)
		}
	})
	return func(p Pair) (score float32) {
		for fold, c := range classifiers {
			if c != nil {
				score += c.score(describers[fold].describe(make([]float32, 0, len(c.middle)), p))
			}
		}
		return score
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
