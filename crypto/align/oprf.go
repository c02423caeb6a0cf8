package align

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"slices"

	"filippo.io/edwards25519"

	"github.com/fedpriv/fedpriv/internal/parallel"
)

// Changing any of these changes every pseudonym.
const (
	curveDomain     = "fedpriv-align-V01-CS01-with-edwards25519_XMD:SHA-512_ELL2_RO_"
	keyDomain       = "fedpriv align v1 key"
	pseudonymDomain = "fedpriv align v1 pseudonym"
	pseudonymBytes  = 16
)

// deriveKey returns a silo's factor of the key.
func deriveKey(share [32]byte) *edwards25519.Scalar {
	wide := sha512.Sum512(append([]byte(keyDomain), share[:]...))
	return must(edwards25519.NewScalar().SetUniformBytes(wide[:]))
}

// A blinding is what the owner of some names keeps while their points are away.
type blinding struct {
	names  []string
	blinds []edwards25519.Scalar
}

// blind returns a uniformly random multiple of each name's point.
func blind(names []string) (blinding, []byte) {
	b := blinding{names, make([]edwards25519.Scalar, len(names))}
	return b, encodePoints(len(names), func(i int) *edwards25519.Point {
		var wide [64]byte
		rand.Read(wide[:])
		p := hashToCurve(curveDomain, names[i])
		return p.ScalarMult(must(b.blinds[i].SetUniformBytes(wide[:])), p)
	})
}

// evaluate multiplies each point by a factor of the key.
func evaluate(key *edwards25519.Scalar, message []byte) ([]byte, error) {
	points, err := decodePoints(message)
	if err != nil {
		return nil, err
	}
	return encodePoints(len(points), func(i int) *edwards25519.Point { return points[i].ScalarMult(key, &points[i]) }), nil
}

// finish returns the names' pseudonyms, given their points with every factor of
// the key applied but the owner's own.
func (b blinding) finish(own *edwards25519.Scalar, message []byte) ([]string, error) {
	if len(message) != len(b.names)*pointBytes {
		return nil, fmt.Errorf("%d points were sent, and %d bytes came back", len(b.names), len(message))
	}
	points, err := decodePoints(message)
	if err != nil {
		return nil, err
	}
	pseudonyms := make([]string, len(points))
	parallel.For(len(points), func(i int) {
		factor := edwards25519.NewScalar().Invert(&b.blinds[i])
		pseudonyms[i] = pseudonym(b.names[i], points[i].ScalarMult(factor.Multiply(factor, own), &points[i]))
	})
	return pseudonyms, nil
}

func pseudonym(name string, keyed *edwards25519.Point) string {
	sum := sha512.Sum512(slices.Concat([]byte(pseudonymDomain), keyed.Bytes(), []byte(name)))
	return hex.EncodeToString(sum[:pseudonymBytes])
}
