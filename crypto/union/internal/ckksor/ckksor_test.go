package ckksor

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

func newSilos(t testing.TB, vectors ...[]uint64) (Params, []rounds.Responder) {
	p := Params{Silos: len(vectors), Words: len(vectors[0])}
	silos := make([]rounds.Responder, p.Silos)
	for i, vector := range vectors {
		var err error
		silos[i], err = NewSilo(p, vector)
		require.NoError(t, err)
	}
	return p, silos
}

func TestOr(t *testing.T) {
	// Two silos get more blocks than one batch holds.
	for count, words := range map[int]int{1: 1, 2: 21*blockWords + 3, 3: blockWords, 5: 7, 8: blockWords + 1} {
		t.Run(fmt.Sprint(count, " silos"), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			want, vectors := make([]uint64, words), make([][]uint64, count)
			for silo := range vectors {
				for i := range want {
					word := random.Uint64() & random.Uint64() & random.Uint64()
					vectors[silo] = append(vectors[silo], word)
					want[i] |= word
				}
			}
			p, silos := newSilos(t, vectors...)
			got, err := Or(p, rounds.Local(silos...))
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
}

func TestModuliAreInsideThe128BitTable(t *testing.T) {
	s, err := newScheme(Params{Silos: MaxSilos})
	require.NoError(t, err)
	assert.LessOrEqual(t, s.ckks.LogQP(), 438.0)
	assert.Equal(t, 14, s.ckks.LogN())
}

// transcript returns the requests of a run with one silo and one word.
func transcript(t testing.TB) (requests [][]byte) {
	p, silos := newSilos(t, []uint64{5})
	_, err := Or(p, func(round [][]byte) ([][]byte, error) {
		requests = append(requests, round[0])
		return rounds.Local(silos...)(round)
	})
	require.NoError(t, err)
	return requests
}

// siloAfter returns a silo that has answered the requests.
func siloAfter(t testing.TB, requests [][]byte) rounds.Responder {
	_, silos := newSilos(t, []uint64{5})
	for _, request := range requests {
		_, err := silos[0].Respond(request)
		require.NoError(t, err)
	}
	return silos[0]
}

func TestSiloRefuses(t *testing.T) {
	requests := transcript(t)
	const shareStep = 3
	share := requests[shareStep]
	for name, c := range map[string]struct {
		step    int
		request []byte
		want    string
	}{
		"nothing":           {0, nil, "another step"},
		"a skipped step":    {0, requests[1], "another step"},
		"other parameters":  {0, make([]byte, len(requests[0])), "parameters differ"},
		"a short seed":      {0, requests[0][:50], "bytes"},
		"repeated keys":     {2, requests[1], "another step"},
		"a short product":   {shareStep, share[:len(share)-1], "bytes"},
		"an extra product":  {shareStep, slices.Concat(share, share[4:]), "bytes"},
		"a large residue":   {shareStep, slices.Concat(share[:len(share)-5], []byte{255, 255, 255, 255, 255}), "modulus"},
		"a second share":    {shareStep + 1, share, "last step"},
		"a renumbered copy": {shareStep + 1, slices.Concat([]byte{0, 0, 0, shareStep + 1}, share[4:]), "last step"},
	} {
		t.Run(name, func(t *testing.T) {
			silo := siloAfter(t, requests[:c.step])
			_, err := silo.Respond(c.request)
			require.ErrorContains(t, err, c.want)
			_, again := silo.Respond(requests[min(c.step, shareStep)])
			assert.ErrorContains(t, again, c.want)
		})
	}
}

func TestServerNoticesDamagedReplies(t *testing.T) {
	for name, damage := range map[string]func(replies [][]byte) [][]byte{
		"missing": func(replies [][]byte) [][]byte { return replies[:1] },
		"short":   func(replies [][]byte) [][]byte { return [][]byte{replies[0], replies[1][1:]} },
		"zeroed":  func(replies [][]byte) [][]byte { clear(replies[1][:rowBytes]); return replies },
	} {
		for step := range 4 {
			p, silos := newSilos(t, make([]uint64, 4), make([]uint64, 4))
			_, err := Or(p, func(requests [][]byte) ([][]byte, error) {
				replies, err := rounds.Local(silos...)(requests)
				if err == nil && int(requests[0][3]) == step {
					replies = damage(replies)
				}
				return replies, err
			})
			assert.Error(t, err, "%s in step %d", name, step)
		}
	}
}

// Requests are large, so the fuzzer overwrites and cuts the start of real ones.
func FuzzSilo(f *testing.F) {
	requests := transcript(f)
	for step, request := range requests {
		f.Add(uint8(step), request[:min(len(request), 80)], uint16(step))
	}
	f.Fuzz(func(t *testing.T, step uint8, start []byte, cut uint16) {
		due := int(step) % len(requests)
		request := slices.Clone(requests[due])
		copy(request, start)
		_, err := siloAfter(t, requests[:due]).Respond(request[:max(len(request)-int(cut), 0)])
		if cut > 0 {
			require.Error(t, err)
		}
	})
}
