package securesum

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/internal/input"
)

// A Session is one silo's keys for one run. It lives only in memory, so a
// restart cannot repeat a mask. It is safe for concurrent use.
type Session struct {
	roster    Roster
	self      int
	agreement *agreement
	steps     rounds.Responder

	mu      sync.Mutex
	secrets [][]byte // one for each peer; nil unless the agreement has succeeded
	used    map[use]bool
}

// A use is something that a session does only once.
type use struct{ action, label string }

// NewSession returns the session of the silo that credentials belong to.
func NewSession(roster Roster, credentials *certs.Credentials) (*Session, error) {
	if err := roster.validate(); err != nil {
		return nil, err
	}
	id := credentials.Identity()
	self := slices.Index(roster.Silos, id.Name)
	if id.Role != certs.Silo || self < 0 {
		return nil, input.Errorf("%s is not among the silos %q; use the credentials of one that is", id, roster.Silos)
	}
	roster = roster.clone()
	a := &agreement{roster: roster, self: self, credentials: credentials}
	return &Session{roster: roster, self: self, agreement: a, steps: rounds.Steps(a.offer, a.sign, a.verify), used: map[use]bool{}}, nil
}

// Self returns the silo's place on the roster.
func (s *Session) Self() int { return s.self }

// Roster returns a copy of the session's roster.
func (s *Session) Roster() Roster { return s.roster.clone() }

// Format prints whose session this is, which keeps its keys out of logs.
func (s *Session) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "session of silo %q in run %q", s.roster.Silos[s.self], s.roster.Run)
}

// Respond answers the server's [Agree]. After an error the session is useless.
func (s *Session) Respond(request []byte) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply, err := s.steps.Respond(request)
	if err != nil {
		s.secrets = nil
		return nil, fmt.Errorf("key agreement: %w", err)
	}
	s.secrets = s.agreement.secrets
	return reply, nil
}

// spend returns the secrets shared with the peers, once for each use.
func (s *Session) spend(u use) ([][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.secrets == nil {
		return nil, errors.New("the session has no keys: its key agreement is unfinished or has failed")
	}
	if s.used[u] {
		return nil, fmt.Errorf("label %q was already used to %s in this session", u.label, u.action)
	}
	s.used[u] = true
	return s.secrets, nil
}

// newCipher derives the AES key that a pair of silos use for one purpose and
// label. A purpose has no colon, so no two keys are derived from the same text.
func newCipher(secret []byte, purpose, label string) (cipher.Block, error) {
	key, err := hkdf.Expand(sha256.New, secret, purpose+":"+label, 32)
	if err != nil {
		return nil, err
	}
	return aes.NewCipher(key)
}
