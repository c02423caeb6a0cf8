package align

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"

	"github.com/fedpriv/fedpriv/internal/parallel"
)

const pointBytes = 32

var identity = edwards25519.NewIdentityPoint()

// encodePoints returns the encodings of point(0) to point(n-1), which it calls
// on all cores.
func encodePoints(n int, point func(i int) *edwards25519.Point) []byte {
	message := make([]byte, n*pointBytes)
	parallel.For(n, func(i int) { copy(message[i*pointBytes:], point(i).Bytes()) })
	return message
}

// decodePoints accepts only canonical encodings of points of prime order.
func decodePoints(message []byte) ([]edwards25519.Point, error) {
	if len(message)%pointBytes != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of points", len(message))
	}
	points := make([]edwards25519.Point, len(message)/pointBytes)
	errs := make([]error, len(points))
	parallel.For(len(points), func(i int) { errs[i] = decodePoint(&points[i], message[i*pointBytes:][:pointBytes]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	if !allInSubgroup(points) {
		return nil, errors.New("a point is outside the prime-order subgroup")
	}
	return points, nil
}

func decodePoint(p *edwards25519.Point, encoding []byte) error {
	if _, err := p.SetBytes(encoding); err != nil {
		return errors.New("a point is not on the curve")
	}
	// SetBytes allows two kinds of non-canonical encoding: an unreduced y, and a
	// sign on x = 0. The points with x = 0 have small order.
	y := must(new(field.Element).SetBytes(encoding)).Bytes()
	y[pointBytes-1] |= encoding[pointBytes-1] & 0x80
	if !bytes.Equal(y, encoding) {
		return errors.New("a point's encoding is not canonical")
	}
	if new(edwards25519.Point).MultByCofactor(p).Equal(identity) == 1 {
		return errors.New("a point has small order")
	}
	return nil
}

// allInSubgroup tests the sums of 64 random subsets, at a fraction of the cost of
// testing each point. If a point is outside the subgroup, then so is a sum with
// it or else the same sum without it. It thus escapes with chance at most 2⁻⁶⁴.
func allInSubgroup(points []edwards25519.Point) bool {
	passed := make([]bool, 64)
	parallel.For(len(passed), func(trial int) {
		chosen := make([]byte, len(points)/8+1)
		rand.Read(chosen)
		sum := edwards25519.NewIdentityPoint()
		for i := range points {
			if chosen[i/8]>>(i%8)&1 == 1 {
				sum.Add(sum, &points[i])
			}
		}
		passed[trial] = inSubgroup(sum)
	})
	return !slices.Contains(passed, false)
}

var (
	scalarOne = must(edwards25519.NewScalar().SetCanonicalBytes([]byte{0: 1, 31: 0}))
	// orderLessOne stands in for the subgroup's order, which no Scalar can hold.
	orderLessOne = edwards25519.NewScalar().Negate(scalarOne)
)

func inSubgroup(p *edwards25519.Point) bool {
	q := new(edwards25519.Point).ScalarMult(orderLessOne, p)
	return q.Add(q, p).Equal(identity) == 1
}
