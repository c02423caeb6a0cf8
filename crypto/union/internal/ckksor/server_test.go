package ckksor

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

// Replies are large, so the fuzzer overwrites and cuts the start of real ones.
func FuzzServer(f *testing.F) {
	f.Add(uint8(0), []byte{255, 255, 255, 255, 255, 255, 255, 255}, uint16(0))
	f.Add(uint8(3), []byte{}, uint16(1))
	f.Fuzz(func(t *testing.T, step uint8, start []byte, cut uint16) {
		p, silos := newSilos(t, []uint64{5})
		round, shortened := 0, false
		_, err := Or(p, func(requests [][]byte) ([][]byte, error) {
			replies, err := rounds.Local(silos...)(requests)
			if err == nil && round == int(step%4) {
				copy(replies[0], start)
				shortened = cut > 0 && len(replies[0]) > 0
				replies[0] = replies[0][:max(len(replies[0])-int(cut), 0)]
			}
			round++
			return replies, err
		})
		if shortened {
			require.Error(t, err)
		}
	})
}
