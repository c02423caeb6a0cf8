package align

import (
	"crypto/sha512"
	"crypto/subtle"
	"slices"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
)

// This file is the suite edwards25519_XMD:SHA-512_ELL2_RO_ of RFC 9380. Names
// are secret, so nothing in it branches on a value.

var (
	zero = new(field.Element)
	one  = new(field.Element).One()
	// montgomeryA is the A of curve25519, v² = u³ + A·u² + u.
	montgomeryA = new(field.Element).Mult32(one, 486662)
	// edwardsScale is the even root of −(A + 2), which takes that curve to edwards25519.
	edwardsScale = root(negate(add(montgomeryA, add(one, one))))
	// twistScale is a root of 2/√−1, for the √−1 that SqrtRatio multiplies a non-square by.
	twistScale = root(negate(multiply(add(one, one), root(negate(one)))))
)

// hashToCurve returns a point of the prime-order subgroup whose logarithm
// nobody knows. The domain must be shorter than 256 bytes.
func hashToCurve(domain, message string) *edwards25519.Point {
	const elementBytes = 48
	uniform := expand(domain, message, 2*elementBytes)
	p := elligator(reduce(uniform[:elementBytes]))
	p.Add(p, elligator(reduce(uniform[elementBytes:])))
	return p.MultByCofactor(p)
}

// expand is expand_message_xmd, of section 5.3.1.
func expand(domain, message string, length uint8) []byte {
	suffix := append([]byte(domain), byte(len(domain)))
	seed := sha512.Sum512(slices.Concat(make([]byte, sha512.BlockSize), []byte(message), []byte{0, length, 0}, suffix))
	var out []byte
	var block [sha512.Size]byte
	for i := byte(1); len(out) < int(length); i++ {
		subtle.XORBytes(block[:], block[:], seed[:])
		block = sha512.Sum512(slices.Concat(block[:], []byte{i}, suffix))
		out = append(out, block[:]...)
	}
	return out[:length]
}

// reduce returns a big-endian number of up to 64 bytes as a field element.
func reduce(bigEndian []byte) *field.Element {
	var wide [64]byte
	copy(wide[len(wide)-len(bigEndian):], bigEndian)
	slices.Reverse(wide[:])
	return must(new(field.Element).SetWideBytes(wide[:]))
}

// elligator maps r to curve25519 (section 6.7.1) and on to edwards25519
// (section 6.8.2). It keeps u as the fraction n/d, which saves the inversions.
func elligator(r *field.Element) *edwards25519.Point {
	// The first candidate is u = −A/(1 + 2r²). As −½ is no square, d is never 0.
	twiceSquare := multiply(add(r, r), r)
	n, d := negate(montgomeryA), add(one, twiceSquare)
	// There u³ + A·u² + u = n·(n² + A·n·d + d²)/d³.
	dd := multiply(d, d)
	cubic := multiply(n, add(multiply(n, add(n, multiply(montgomeryA, d))), dd))
	v, isSquare := new(field.Element).SqrtRatio(cubic, multiply(dd, d))

	// Otherwise u and v² are both 2r² times as much, and SqrtRatio has already
	// found the root of √−1 times the first v².
	n.Select(n, multiply(n, twiceSquare), isSquare)
	v.Select(v, multiply(multiply(v, r), twistScale), isSquare)
	// v is odd for the first candidate and even for the second.
	v.Select(negate(v), v, v.IsNegative()^isSquare)

	// (x, y) = (edwardsScale·u/v, (u − 1)/(u + 1)), or (0, 1) where that divides by 0.
	xn, xd := multiply(edwardsScale, n), multiply(d, v)
	yn, yd := add(n, negate(d)), add(n, d)
	undefined := multiply(xd, yd).Equal(zero)
	xn.Select(zero, xn, undefined)
	for _, e := range []*field.Element{xd, yn, yd} {
		e.Select(one, e, undefined)
	}
	return must(new(edwards25519.Point).SetExtendedCoordinates(multiply(xn, yd), multiply(yn, xd), multiply(xd, yd), multiply(xn, yn)))
}

func add(a, b *field.Element) *field.Element      { return new(field.Element).Add(a, b) }
func multiply(a, b *field.Element) *field.Element { return new(field.Element).Multiply(a, b) }
func negate(a *field.Element) *field.Element      { return new(field.Element).Negate(a) }

// root returns the even root of a square.
func root(square *field.Element) *field.Element {
	r, _ := new(field.Element).SqrtRatio(square, one)
	return r
}

// must drops an error that no input can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
