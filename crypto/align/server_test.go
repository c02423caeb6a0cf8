package align

import (
	"slices"
	"testing"

	"filippo.io/edwards25519"
	"github.com/stretchr/testify/require"
)

func FuzzServer(f *testing.F) {
	f.Add([]byte{0})
	f.Add(edwards25519.NewGeneratorPoint().Bytes())
	pseudonyms := direct(2, []string{"a"})
	f.Fuzz(func(t *testing.T, reply []byte) {
		p := Params{Silos: 2}
		exchange := func(requests [][]byte) ([][]byte, error) { return slices.Repeat([][]byte{reply}, len(requests)), nil }
		require.Equal(t, slices.Equal(reply, []byte{0}), Align(p, exchange) == nil)
		if found, err := Lookup(p, exchange, []string{"a"}); err == nil {
			require.Len(t, found, 1)
		}
		if names, err := Resolve(p, exchange, pseudonyms); err == nil {
			require.Len(t, names, 1)
		}
	})
}
