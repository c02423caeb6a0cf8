package attacks

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/matrix"
)

// A Finding is what one attack makes of evidence that mixes the silos. It
// answers the questions whose fields are not nil, though they may be empty.
type Finding struct {
	Attack string
	// Membership gives a pair a finite score, and may be called concurrently.
	Membership func(Pair) float32
	// Pairs and Guesses come likeliest first.
	Pairs   []Pair
	Guesses []Guess
	// Likely is how many of the Pairs the attack expects to be mostly true; 0 if it cannot tell.
	Likely int
	// Sampled says that the attack left some of the evidence unread, to bound its work.
	Sampled bool
}

// OnRows runs the attacks that need no side knowledge on rows that an adversary
// has worked out for some entities, which must be in order. Their names get a prefix.
func OnRows(ctx context.Context, prefix, model string, entities []int32, rows matrix.Matrix) ([]Finding, error) {
	if len(entities) < 2 {
		return []Finding{{Attack: prefix, Membership: func(Pair) float32 { return 0 }, Pairs: []Pair{}}}, nil
	}
	e, err := Examine(ctx, fed.Upload{Silo: prefix, Model: model, Rows: rows})
	if err != nil {
		return nil, err
	}
	whole := func(p Pair) Pair { return Pair{entities[p.Head], entities[p.Tail]} }
	var findings []Finding
	for _, attack := range All() {
		f := Finding{Attack: prefix + "-" + attack.Name, Sampled: e.Sampled()}
		switch {
		case attack.Knowledge != None:
			continue
		case attack.Membership != nil:
			f.Membership = widen(entities, attack.Membership(e, nil))
		case attack.Reconstruct != nil:
			f.Pairs = []Pair{}
			for _, p := range attack.Reconstruct(e) {
				f.Pairs = append(f.Pairs, whole(p))
			}
		case attack.Triples != nil:
			f.Pairs, f.Guesses, f.Likely = []Pair{}, []Guess{}, len(Recover(e))
			for _, guess := range attack.Triples(e) {
				f.Pairs, f.Guesses = append(f.Pairs, whole(guess.Pair)), append(f.Guesses, Guess{whole(guess.Pair), guess.Kind})
			}
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings, ctx.Err()
}

// widen turns a score of the entities' rows into one of any pair. A pair that
// lacks a row is likelier than most of those whose rows show no link.
func widen(entities []int32, score func(Pair) float32) func(Pair) float32 {
	random, n := rand.New(rand.NewPCG(3, 3)), int32(len(entities))
	unlinked := make([]float32, 1000)
	for i := range unlinked {
		head := random.Int32N(n)
		unlinked[i] = score(Pair{head, (head + 1 + random.Int32N(n-1)) % n})
	}
	unknown := quantile(unlinked, 0.8)
	return func(p Pair) float32 {
		head, hasHead := slices.BinarySearch(entities, p.Head)
		tail, hasTail := slices.BinarySearch(entities, p.Tail)
		if !hasHead || !hasTail {
			return unknown
		}
		return score(Pair{int32(head), int32(tail)})
	}
}

// Ranked orders pairs by their score, highest first.
func Ranked(pairs []Pair, score func(Pair) float32) []Pair {
	return rank(pairs, func(i int) float32 { return score(pairs[i]) })
}
