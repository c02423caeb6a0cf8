package dp

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
)

const (
	maxUniverse        = 1 << 62
	maxResponseEpsilon = 100 // within the range of fineExp
	maxInvented        = 1e8 // about as many as memory holds
)

// A Response is randomised response on a subset of the public universe [0, N).
// It keeps each member with probability p and invents each non-member with
// probability q, all independently.
//
// # Why it is ε-differentially private
//
// Adding or removing one member changes only the chance that this element is
// reported, between q and p, and the chance that it is not, between 1−q and
// 1−p. So no output's probability moves by more than a factor e^ε if
//
//	q ≤ p ≤ e^ε·q  and  1−q ≤ e^ε·(1−p).
//
// [NewResponse] checks that in rational arithmetic against a lower bound on e^ε,
// and [Response.Randomize] realises those very numbers, with no logarithm and no
// rounding. So δ is 0, taking ChaCha8's output as random. Timing is not covered.
type Response struct {
	universe     uint64
	keep, invent float64
}

// NewResponse returns the response that is expected to invent at most
// inventLimit members, whatever the set. If the limit allows, it is the
// symmetric one, q = 1−p = 1/(1+e^ε). Otherwise q is the limit's share of the
// universe, and p falls with it to e^ε·q.
//
// No argument may depend on the private set.
func NewResponse(universe uint64, epsilon, inventLimit float64) (Response, error) {
	if err := errors.Join(
		input.Range("the universe's size", universe, 0, maxUniverse),
		input.Range("epsilon", epsilon, 0, maxResponseEpsilon),
		input.Range("the limit on invented members", inventLimit, 0, maxInvented),
	); err != nil {
		return Response{}, err
	}
	nearest, _ := fineExp(fine(epsilon)).Float64()
	ratio := max(1, math.Nextafter(nearest, 0)) // at most e^ε

	invent := 1 / (1 + ratio)
	if invent*float64(universe) > inventLimit {
		invent = inventLimit / float64(universe)
	}
	// Only rounding can have put keep too high, so this takes a few steps.
	keep := ratio * invent
	for !withinRatio(keep, invent, ratio) {
		keep = math.Nextafter(keep, 0)
	}
	return Response{universe, keep, invent}, nil
}

// withinRatio reports whether p ≤ ratio·q and 1−q ≤ ratio·(1−p), exactly.
func withinRatio(p, q, ratio float64) bool {
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	complement := func(x float64) *big.Rat { return new(big.Rat).Sub(exact(1), exact(x)) }
	bounded := func(a, b *big.Rat) bool { return a.Cmp(b.Mul(b, exact(ratio))) <= 0 }
	return bounded(exact(p), exact(q)) && bounded(complement(q), complement(p))
}

// Keep returns p, the exact probability that a member is reported.
func (r Response) Keep() float64 { return r.keep }

// Invent returns q, the exact probability that a non-member is reported.
func (r Response) Invent() float64 { return r.invent }

// Randomize returns the reported set in ascending order, which says nothing of
// how an element got there. A repeated member counts once. The time taken grows
// with the members and the output, and not with the universe.
//
// Use a key for one release only. Used again, it gives independent randomness if
// anything has changed, but the same output if not, and that shows.
func (r Response) Randomize(members []uint64, key Secret) ([]uint64, error) {
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	if n := len(members); n > 0 && members[n-1] >= r.universe {
		return nil, input.Errorf("member %d is outside the universe; keep members below %d", members[n-1], r.universe)
	}
	random := key.child("response", fmt.Sprint(r, members)).Rand()

	var reported []uint64
	for _, member := range members {
		if Bernoulli(r.keep, random) {
			reported = append(reported, member)
		}
	}
	for element := range successes(r.universe, r.invent, random) {
		// A member has had its one chance.
		if _, member := slices.BinarySearch(members, element); !member {
			reported = append(reported, element)
		}
	}
	slices.Sort(reported)
	return reported, nil
}
