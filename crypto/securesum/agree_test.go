package securesum

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/internal/input"
)

type federation struct {
	roster Roster
	server *certs.Credentials
	silos  []*certs.Credentials
}

// newFederation names the server as it does the last silo, so that only the
// role tells them apart.
func newFederation(t require.TestingT, silos int) federation {
	f := federation{roster: Roster{Run: "test"}}
	for i := range silos {
		f.roster.Silos = append(f.roster.Silos, fmt.Sprint("silo", i))
	}
	var err error
	f.server, f.silos, err = certs.Trial(f.roster.Silos[silos-1], f.roster.Silos)
	require.NoError(t, err)
	return f
}

func (f federation) sessions(t require.TestingT) ([]*Session, rounds.Exchange) {
	var sessions []*Session
	var responders []rounds.Responder
	for _, credentials := range f.silos {
		session, err := NewSession(f.roster, credentials)
		require.NoError(t, err)
		sessions, responders = append(sessions, session), append(responders, session)
	}
	return sessions, rounds.Local(responders...)
}

func (f federation) agreed(t require.TestingT) []*Session {
	sessions, exchange := f.sessions(t)
	require.NoError(t, Agree(f.roster, exchange))
	return sessions
}

// relay lets a test read or alter the requests of each round, counted from 1.
func relay(exchange rounds.Exchange, alter func(round int, requests [][]byte)) rounds.Exchange {
	round := 0
	return func(requests [][]byte) ([][]byte, error) {
		round++
		alter(round, requests)
		return exchange(requests)
	}
}

func replacePart(t *testing.T, request []byte, silos, i int, part []byte) []byte {
	parts, err := split(request, silos)
	require.NoError(t, err)
	parts[i] = part
	request, err = join(parts)
	require.NoError(t, err)
	return request
}

func requireNoKeys(t *testing.T, session *Session) {
	require.ErrorContains(t, session.Mask("any", []uint64{1}), "no keys")
}

func TestSwappedKeyIsRefused(t *testing.T) {
	f := newFederation(t, 3)
	other, err := ecdh.X25519().GenerateKey(rand.Reader)
	require.NoError(t, err)
	for swapped, want := range []string{"own key came back swapped", "did not sign this message"} {
		sessions, exchange := f.sessions(t)
		err := Agree(f.roster, relay(exchange, func(round int, requests [][]byte) {
			if round == 2 {
				requests[0] = replacePart(t, requests[0], 3, swapped, other.PublicKey().Bytes())
			}
		}))
		require.ErrorContains(t, err, want)
		for _, session := range sessions {
			requireNoKeys(t, session)
		}
	}
}

// converse runs the agreement between an honest first silo and a second whose
// messages the test makes.
func converse(t *testing.T, f federation, key []byte, signer *certs.Credentials) error {
	sessions, _ := f.sessions(t)
	second := rounds.Steps(
		func([]byte) ([]byte, error) { return key, nil },
		func(keys []byte) ([]byte, error) { return signer.Sign(signaturePurpose, transcript(f.roster, keys)) },
		func([]byte) ([]byte, error) { return nil, nil },
	)
	return Agree(f.roster, rounds.Local(sessions[0], second))
}

func TestImpostorsAndWeakKeysAreRefused(t *testing.T) {
	f := newFederation(t, 2)
	private, err := ecdh.X25519().GenerateKey(rand.Reader)
	require.NoError(t, err)
	key := private.PublicKey().Bytes()

	require.NoError(t, converse(t, f, key, f.silos[1]))
	require.ErrorContains(t, converse(t, f, key, f.server), "wrong role")
	require.ErrorContains(t, converse(t, f, key, f.silos[0]), "wrong name")
	require.ErrorContains(t, converse(t, f, key, newFederation(t, 2).silos[1]), "not from this federation's CA")
	require.ErrorContains(t, converse(t, f, make([]byte, 32), f.silos[1]), "unusable")
	require.ErrorContains(t, converse(t, f, key[1:], f.silos[1]), "unusable")
}

func TestReplayedAgreementIsRefused(t *testing.T) {
	f := newFederation(t, 2)
	recorded := map[int][]byte{}
	finished, exchange := f.sessions(t)
	require.NoError(t, Agree(f.roster, relay(exchange, func(round int, requests [][]byte) { recorded[round] = requests[0] })))

	for replayed, want := range map[int]string{2: "own key came back", 3: "did not sign this message"} {
		sessions, exchange := f.sessions(t) // of the very same run
		err := Agree(f.roster, relay(exchange, func(round int, requests [][]byte) {
			if round == replayed {
				requests[0] = recorded[round]
			}
		}))
		require.ErrorContains(t, err, want)
		requireNoKeys(t, sessions[0])
	}

	require.ErrorContains(t, Agree(f.roster, exchange), "after the protocol's last step")
	requireNoKeys(t, finished[0])
}

func TestSilosMustShareTheRoster(t *testing.T) {
	f := newFederation(t, 2)
	for _, roster := range []Roster{{"other", f.roster.Silos}, {"test", []string{"silo1", "silo0"}}} {
		_, exchange := f.sessions(t)
		require.ErrorContains(t, Agree(roster, exchange), "roster is not this silo's")
	}

	// A server that tells each silo the run it expects is caught by the signatures.
	elsewhere := Roster{"other", f.roster.Silos}
	sessions, _ := f.sessions(t)
	stray, err := NewSession(elsewhere, f.silos[1])
	require.NoError(t, err)
	err = Agree(f.roster, relay(rounds.Local(sessions[0], stray), func(round int, requests [][]byte) {
		if round == 1 {
			requests[1] = elsewhere.digest()
		}
	}))
	require.ErrorContains(t, err, "did not sign this message")
}

func TestNewSessionRefusesBadRosters(t *testing.T) {
	f := newFederation(t, 2)
	for _, silos := range [][]string{nil, {"silo1"}, {"silo0", "silo0"}, {"silo0", "../x"}, slices.Repeat([]string{"silo0"}, 65)} {
		_, err := NewSession(Roster{"test", silos}, f.silos[0])
		assert.True(t, input.Is(err), "%q", silos)
	}
	_, err := NewSession(f.roster, f.server)
	require.ErrorContains(t, err, "not among the silos")
}

func TestSessionPrintsNoKey(t *testing.T) {
	assert.Equal(t, `session of silo "silo0" in run "test"`, fmt.Sprintf("%#v", newFederation(t, 2).agreed(t)[0]))
}

func FuzzAgreement(f *testing.F) {
	federation := newFederation(f, 2)
	for round := range uint8(3) {
		f.Add(round, uint16(0), []byte{})
		f.Add(round, uint16(1), []byte{0xff, 0xff})
		f.Add(round, uint16(100), []byte{1})
		f.Add(round, uint16(9999), []byte{0})
	}
	f.Fuzz(func(t *testing.T, target uint8, keep uint16, tail []byte) {
		sessions, exchange := federation.sessions(t)
		altered := false
		err := Agree(federation.roster, relay(exchange, func(round int, requests [][]byte) {
			if honest := requests[0]; round == 1+int(target%3) {
				requests[0] = append(bytes.Clone(honest[:min(int(keep), len(honest))]), tail...)
				altered = !bytes.Equal(honest, requests[0])
			}
		}))
		require.Equal(t, altered, err != nil, "%v", err)
		if altered {
			requireNoKeys(t, sessions[0])
		}
	})
}
