package align

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/internal/input"
)

var generous = Limits{Lookups: 1e6, Resolves: 1e6, PeerNames: 1e6}

func numbered(prefix string, from, to int) (names []string) {
	for i := from; i < to; i++ {
		names = append(names, fmt.Sprint(prefix, "-", i))
	}
	return names
}

func shareOf(silo int) [32]byte { return [32]byte{byte(silo + 1)} }

type federation struct {
	Params
	silos    []*Silo
	exchange rounds.Exchange
}

func federate(t testing.TB, limits Limits, names ...[]string) federation {
	roster := securesum.Roster{Run: "test", Silos: numbered("silo", 0, len(names))}
	_, credentials, err := certs.Trial("localhost", roster.Silos)
	require.NoError(t, err)
	f := federation{Silos: len(names)}
	var sessions, silos []rounds.Responder
	for i := range names {
		session, err := securesum.NewSession(roster, credentials[i])
		require.NoError(t, err)
		silo, err := NewSilo(session, shareOf(i), names[i], limits)
		require.NoError(t, err)
		sessions, silos, f.silos = append(sessions, session), append(silos, silo), append(f.silos, silo)
	}
	require.NoError(t, securesum.Agree(roster, rounds.Local(sessions...)))
	f.exchange = rounds.Local(silos...)
	return f
}

// direct computes pseudonyms as a holder of the whole key would.
func direct(silos int, names []string) (pseudonyms []string) {
	key := edwards25519.NewScalar().Set(scalarOne)
	for silo := range silos {
		key.Multiply(key, deriveKey(shareOf(silo)))
	}
	for _, name := range names {
		p := hashToCurve(curveDomain, name)
		pseudonyms = append(pseudonyms, pseudonym(name, p.ScalarMult(key, p)))
	}
	return pseudonyms
}

func TestAllPartiesGetTheSamePseudonyms(t *testing.T) {
	defer func(size int) { batchNames = size }(batchNames)
	batchNames = 8
	lists := [][]string{numbered("e", 0, 17), numbered("e", 5, 13), nil, {"é", "é", "e-1"}, {"x"}, {"y"}, {"e-3"}}
	for _, count := range []int{1, 2, 3, 7} {
		t.Run(fmt.Sprint(count, " silos"), func(t *testing.T) {
			f := federate(t, generous, lists[:count]...)
			assert.Nil(t, f.silos[0].Pseudonyms())
			require.NoError(t, Align(f.Params, f.exchange))
			for i, silo := range f.silos {
				assert.Equal(t, direct(count, lists[i]), silo.Pseudonyms())
				assert.Equal(t, len(slices.Concat(lists[:count]...))-len(lists[i]), silo.Spent().PeerNames)
			}

			held := append(numbered("e", 0, 10), "e-7")
			asked := append([]string{"nobody's"}, held...)
			pseudonyms, err := Lookup(f.Params, f.exchange, asked)
			require.NoError(t, err)
			assert.Equal(t, direct(count, asked), pseudonyms)
			names, err := Resolve(f.Params, f.exchange, pseudonyms)
			require.NoError(t, err)
			assert.Equal(t, append([]string{""}, held...), names)
			assert.Equal(t, 11, f.silos[count-1].Spent().Lookups)
			assert.Equal(t, 11, f.silos[count-1].Spent().Resolves)
		})
	}
}

func TestTheLongestNamesFitTheReplies(t *testing.T) {
	name := strings.Repeat("n", maxNameBytes)
	f := federate(t, generous, []string{name})
	require.NoError(t, Align(f.Params, f.exchange))
	pseudonyms := make([]string, batchResolves+1)
	for i := range pseudonyms {
		pseudonyms[i] = fmt.Sprintf("%032x", i)
		f.silos[0].nameOf[pseudonyms[i]] = name
	}
	names, err := Resolve(f.Params, f.exchange, pseudonyms)
	require.NoError(t, err)
	assert.Equal(t, []string{name}, slices.Compact(names))
}

func TestTrafficShowsNoNameAndNeverRepeats(t *testing.T) {
	names := []string{"a secret name"}
	f := federate(t, generous, names, names)
	var replies [][]byte
	tap := func(requests [][]byte) ([][]byte, error) {
		round, err := f.exchange(requests)
		replies = append(replies, slices.DeleteFunc(slices.Clone(round), func(reply []byte) bool { return len(reply) < pointBytes })...)
		traffic := slices.Concat(slices.Concat(requests, round)...)
		assert.NotContains(t, string(traffic), names[0])
		assert.NotContains(t, string(traffic), string(hashToCurve(curveDomain, names[0]).Bytes()))
		return round, err
	}
	require.NoError(t, Align(f.Params, tap))
	for range 2 {
		_, err := Lookup(f.Params, tap, names)
		require.NoError(t, err)
	}
	slices.SortFunc(replies, bytes.Compare)
	assert.Len(t, slices.CompactFunc(replies, bytes.Equal), 8)
	assert.NotContains(t, fmt.Sprintf("%+v %#v", f.silos[0], f.silos[0]), names[0])
}

func TestAlignTakesOnlyAPeersBoxForThatStep(t *testing.T) {
	_, points := blind([]string{"a guess"})
	const header = 6
	for name, tamper := range map[string]func(now, before [][]byte){
		"the server's points": func(now, _ [][]byte) { now[0] = append(now[0][:header], points...) },
		"another silo's box":  func(now, _ [][]byte) { now[0] = now[1] },
		"an earlier box":      func(now, before [][]byte) { now[0] = append(now[0][:header], before[0][header:]...) },
		"a replayed step":     func(now, before [][]byte) { now[0] = before[0] },
	} {
		t.Run(name, func(t *testing.T) {
			f := federate(t, generous, []string{"a"}, []string{"b"}, []string{"c"})
			var history [][][]byte
			require.Error(t, Align(f.Params, func(requests [][]byte) ([][]byte, error) {
				if len(history) == 2 {
					tamper(requests, history[1])
				}
				history = append(history, requests)
				return f.exchange(requests)
			}))
			assert.Len(t, history, 3)
			_, err := Lookup(f.Params, f.exchange, []string{"a"})
			assert.ErrorContains(t, err, "already failed")
		})
	}
}

func TestStepsOutOfOrder(t *testing.T) {
	f := federate(t, generous, []string{"a"})
	_, err := Resolve(f.Params, f.exchange, direct(1, []string{"a"}))
	require.ErrorContains(t, err, "before the silo is aligned")

	f = federate(t, generous, []string{"a"})
	require.NoError(t, Align(f.Params, f.exchange))
	require.ErrorContains(t, Align(f.Params, f.exchange), "expected step 2")
}

func TestLimitsCountAcrossCallsAndRestarts(t *testing.T) {
	limits := Limits{Lookups: 3, Resolves: 3, PeerNames: 2}
	for name, ask := range map[string]func(federation, []string) ([]string, error){
		"lookups": func(f federation, names []string) ([]string, error) { return Lookup(f.Params, f.exchange, names) },
		"resolves": func(f federation, names []string) ([]string, error) {
			return Resolve(f.Params, f.exchange, direct(2, names))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var stored Counts
			restart := func() federation {
				f := federate(t, limits, []string{"a"}, []string{"b"})
				require.NoError(t, f.silos[1].Account(stored, func(c Counts) error { stored = c; return nil }))
				return f
			}
			f := restart()
			require.NoError(t, Align(f.Params, f.exchange))
			_, err := ask(f, []string{"a", "b"})
			require.NoError(t, err)
			assert.Equal(t, f.silos[1].Spent(), stored)
			require.Error(t, f.silos[1].Account(Counts{}, nil))

			f = restart()
			require.NoError(t, Align(f.Params, f.exchange))
			_, err = ask(f, []string{"c"})
			require.NoError(t, err)
			_, err = ask(f, []string{"d"})
			require.ErrorIs(t, err, ErrLimit)

			f = restart()
			require.ErrorIs(t, Align(f.Params, f.exchange), ErrLimit)
		})
	}
}

func TestAnUnrecordedRequestIsRefused(t *testing.T) {
	f := federate(t, generous, nil)
	full := errors.New("the disk is full")
	require.NoError(t, f.silos[0].Account(Counts{}, func(Counts) error { return full }))
	_, err := Lookup(f.Params, f.exchange, []string{"a"})
	assert.ErrorIs(t, err, full)
}

func TestBadInput(t *testing.T) {
	f := federate(t, generous, nil)
	session := f.silos[0].session
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no share":       second(NewSilo(session, [32]byte{}, nil, generous)),
		"empty name":     second(NewSilo(session, shareOf(0), []string{""}, generous)),
		"long name":      second(NewSilo(session, shareOf(0), []string{strings.Repeat("n", maxNameBytes+1)}, generous)),
		"negative limit": second(NewSilo(session, shareOf(0), nil, Limits{Resolves: -1})),
		"negative count": f.silos[0].Account(Counts{Lookups: -1}, nil),
		"no silos":       Align(Params{}, f.exchange),
		"no pseudonym":   second(Resolve(f.Params, f.exchange, []string{"abcd"})),
	} {
		assert.True(t, input.Is(err), "%s: %v", name, err)
	}
}

func TestServerRefusesBadReplies(t *testing.T) {
	for name, replies := range map[string][][]byte{
		"too few":     {{0}},
		"empty":       {nil, nil},
		"zeros":       {make([]byte, pointBytes), make([]byte, pointBytes)},
		"endless":     {{1}, {1}},
		"conflicting": {{0, 1, 'a'}, {0, 1, 'b'}},
	} {
		p, exchange := Params{Silos: 2}, func([][]byte) ([][]byte, error) { return replies, nil }
		require.Error(t, Align(p, exchange), name)
		_, err := Lookup(p, exchange, []string{"a"})
		require.Error(t, err, name)
		_, err = Resolve(p, exchange, direct(2, []string{"a"}))
		require.Error(t, err, name)
	}
}

func FuzzSilo(f *testing.F) {
	f.Add([]byte{})
	f.Add([]byte{alignRequest, 2, 0, 0, 0, 3})
	f.Add(append([]byte{lookupRequest}, edwards25519.NewGeneratorPoint().Bytes()...))
	f.Add([]byte{0: resolveRequest, 2 * pseudonymBytes: 0})
	f.Fuzz(func(t *testing.T, request []byte) {
		fed := federate(t, Limits{Lookups: 1, Resolves: 1, PeerNames: 1}, []string{"a"}, []string{"b"})
		require.NoError(t, Align(fed.Params, fed.exchange))
		reply, _ := fed.silos[0].Respond(request)
		require.LessOrEqual(t, len(reply), pointBytes, "more than the limits allow")
	})
}

func BenchmarkAlign(b *testing.B) {
	for b.Loop() {
		f := federate(b, generous, numbered("e", 0, 30_000), numbered("e", 5_000, 35_000), numbered("e", 13_000, 43_000))
		require.NoError(b, Align(f.Params, f.exchange))
	}
}
