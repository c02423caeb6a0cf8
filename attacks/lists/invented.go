package lists

import (
	"math"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

// Exact reports whether every listed pair is a base triple's: none is invented, and none derived.
func (e *Evidence) Exact() bool { return !e.randomised() && !e.Chained() }

// Padded reports whether the lists hold every true pair, among derived ones.
func (e *Evidence) Padded() bool { return !e.randomised() && e.Chained() }

// Chained reports whether the lists hold derived pairs.
func (e *Evidence) Chained() bool { return len(e.Plan.Enrichment.Chains) > 0 }

func (e *Evidence) randomised() bool { return e.Plan.DP.Mechanism != "none" }

// Belief returns a function that scores any pair, higher if it is more likely a
// base triple's. Listed pairs come first. It may be called concurrently.
func (f *Finding) Belief() func(attacks.Pair) float32 {
	const unlisted = -1000
	scores := make([]float32, len(f.pairs))
	if f.randomised() {
		for _, guesses := range f.distinct() {
			kinds := byKind(guesses)
			for _, places := range kinds {
				pairs := make([]attacks.Pair, len(places))
				for i, place := range places {
					pairs[i] = guesses[place].Pair
				}
				f.weighInvented(scores, pairs, float64(len(pairs))/float64(len(guesses)))
			}
		}
	}
	if f.Chained() {
		f.weighDerived(scores)
	}
	return func(p attacks.Pair) float32 {
		if edge, listed := f.index(p); listed {
			return scores[edge]
		}
		return unlisted + float32(len(f.common(p)))
	}
}

// weighInvented sets the log odds that pairs of one kind, which make up a share
// of their silo's, are true. Invented pairs fall evenly on a relation's heads
// and tails, at a rate that follows from the plan. So the true ones are where
// degrees exceed that rate, and where neighbours are shared more than by chance.
func (q *inquiry) weighInvented(scores []float32, pairs []attacks.Pair, share float64) {
	if len(pairs) == 0 {
		return
	}
	heads, tails := make(map[int32]float32), make(map[int32]float32)
	for _, p := range pairs {
		heads[p.Head]++
		tails[p.Tail]++
	}
	ofEdges, _ := q.Plan.Guarantees()
	listed, universe := float64(len(pairs)), float64(len(heads))*float64(len(tails))
	invented := float32(max(1, min(universe/(1+math.Exp(ofEdges.Epsilon)), share*q.Plan.DP.InventLimit, 0.98*listed)))
	ofHead, ofTail := trueDegrees(heads, invented/float32(len(heads))), trueDegrees(tails, invented/float32(len(tails)))
	truths := max(1, float32(listed)-invented)
	lift := q.closureLift(pairs, truths/(truths+invented))
	parallel.Chunks(len(pairs), batch, func(lo, hi int) {
		for _, p := range pairs[lo:hi] {
			edge, _ := q.index(p)
			scores[edge] = log(ofHead(p.Head)*ofTail(p.Tail)/truths*float32(universe)/invented) + lift[q.closure(p)]
		}
	})
}

// trueDegrees returns each entity's expected number of other true pairs, plus a
// little, if so many of each one's are expected to be invented.
func trueDegrees(degrees map[int32]float32, invented float32) func(entity int32) float32 {
	var total float64
	for _, degree := range degrees {
		total += float64(degree)
	}
	usual := max(0.02*invented, float32(total/float64(len(degrees)))-invented)
	return func(entity int32) float32 {
		// A softened excess: the positive root of x² − excess·x = doubt.
		excess, doubt := degrees[entity]-1-invented, min(usual*usual, usual, invented+1)
		return (excess + float32(math.Sqrt(float64(excess*excess+4*doubt)))) / 2
	}
}

// closures is the number of values that closure takes.
const closures = 9

// closure grades a pair by the paths of two steps, and of three, that join it.
func (q *inquiry) closure(p attacks.Pair) int {
	const mostSteps, hub = 8, 64
	squares := 0
	for _, next := range q.web.First(p.Head, mostSteps) {
		if next != p.Tail && q.web.Degree(next) < hub && q.web.Degree(p.Tail) < hub {
			for _, last := range q.common(attacks.Pair{Head: next, Tail: p.Tail}) {
				if last != p.Head {
					squares++
				}
			}
		}
	}
	return 3*min(2, len(q.common(p))) + min(2, squares)
}

// closureLift returns how much each grade adds to the log odds of pairs, of
// which a share is true, by comparing them with pairs that traded tails.
func (q *inquiry) closureLift(pairs []attacks.Pair, share float32) (lift [closures]float32) {
	const enough, prior = 4000, 10
	sample := learn.Thin(pairs, enough)
	var listed, traded [closures]float32
	for i, j := range newRandom().Perm(len(sample)) {
		listed[q.closure(sample[i])]++
		traded[q.closure(attacks.Pair{Head: sample[i].Head, Tail: sample[j].Tail})]++
	}
	for grade := range lift {
		ratio := (listed[grade] + prior) / (traded[grade] + prior)
		lift[grade] = log(max(0.2, 1+(ratio-1)/max(0.1, share)))
	}
	return lift
}
