package align

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The vectors are those of RFC 9380, appendix J.5.1.
func TestHashToCurve(t *testing.T) {
	for message, want := range map[string][2]string{
		"": {
			"3c3da6925a3c3c268448dcabb47ccde5439559d9599646a8260e47b1e4822fc6",
			"09a6c8561a0b22bef63124c588ce4c62ea83a3c899763af26d795302e115dc21",
		},
		"abc": {
			"608040b42285cc0d72cbb3985c6b04c935370c7361f4b7fbdb1ae7f8c1a8ecad",
			"1a8395b88338f22e435bbd301183e7f20a5f9de643f11882fb237f88268a5531",
		},
		"abcdef0123456789": {
			"6d7fabf47a2dc03fe7d47f7dddd21082c5fb8f86743cd020f3fb147d57161472",
			"53060a3d140e7fbcda641ed3cf42c88a75411e648a1add71217f70ea8ec561a6",
		},
		"q128_" + strings.Repeat("q", 128): {
			"5fb0b92acedd16f3bcb0ef83f5c7b7a9466b5f1e0d8d217421878ea3686f8524",
			"2eca15e355fcfa39d2982f67ddb0eea138e2994f5956ed37b7f72eea5e89d2f7",
		},
		"a512_" + strings.Repeat("a", 512): {
			"0efcfde5898a839b00997fbe40d2ebe950bc81181afbd5cd6b9618aa336c1e8c",
			"6dc2fc04f266c5c27f236a80b14f92ccd051ef1ff027f26a07f8c0f327d8f995",
		},
	} {
		x, y, z, _ := hashToCurve("QUUX-V01-CS02-with-edwards25519_XMD:SHA-512_ELL2_RO_", message).ExtendedCoordinates()
		for i, coordinate := range []*field.Element{x, y} {
			affine := multiply(coordinate, new(field.Element).Invert(z)).Bytes()
			slices.Reverse(affine)
			assert.Equal(t, want[i], hex.EncodeToString(affine), "%.10q", message)
		}
	}
}

func TestEveryHashIsAccepted(t *testing.T) {
	assert.Equal(t, identity.Bytes(), elligator(zero).Bytes(), "the map's exceptional case")
	rapid.Check(t, func(t *rapid.T) {
		p := hashToCurve(curveDomain, rapid.String().Draw(t, "name"))
		require.NoError(t, decodePoint(new(edwards25519.Point), p.Bytes()))
		require.True(t, inSubgroup(p))
	})
}

func TestDecodePointsRefuses(t *testing.T) {
	_, good := blind(numbered("name", 0, 20))
	refuses := func(want string, bad []byte) {
		t.Helper()
		_, err := decodePoints(slices.Concat(good, bad, good))
		assert.ErrorContains(t, err, want, "%x", bad)
	}
	refuses("whole number", []byte{1})
	refuses("not on the curve", []byte{0: 2, 31: 0})
	refuses("not canonical", must(hex.DecodeString("f0"+strings.Repeat("ff", 30)+"7f"))) // y = p + 3
	refuses("small order", []byte{0: 1, 31: 0x80})                                       // x = −0

	orderEight := must(new(edwards25519.Point).SetBytes(must(hex.DecodeString("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"))))
	torsion := edwards25519.NewIdentityPoint()
	refuses("small order", torsion.Bytes())
	for range 7 {
		refuses("small order", torsion.Add(torsion, orderEight).Bytes())
		mixed := new(edwards25519.Point).Add(edwards25519.NewGeneratorPoint(), torsion)
		refuses("subgroup", mixed.Bytes())
		cancelling := new(edwards25519.Point).Subtract(edwards25519.NewGeneratorPoint(), torsion)
		refuses("subgroup", append(mixed.Bytes(), cancelling.Bytes()...))
	}
}

func FuzzDecodePoints(f *testing.F) {
	f.Add(edwards25519.NewGeneratorPoint().Bytes())
	f.Add(identity.Bytes())
	f.Add([]byte{0: 3, 31: 0})
	f.Fuzz(func(t *testing.T, message []byte) {
		points, err := decodePoints(message)
		if err != nil {
			return
		}
		for i := range points {
			require.True(t, inSubgroup(&points[i]))
			require.Equal(t, message[i*pointBytes:][:pointBytes], points[i].Bytes())
		}
	})
}
