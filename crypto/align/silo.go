package align

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"filippo.io/edwards25519"

	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/internal/input"
)

// A request's first byte says which function sent it.
const (
	alignRequest byte = iota + 1
	lookupRequest
	resolveRequest
)

// A Silo answers [Align] once, [Lookup] at any time, and [Resolve] once it is
// aligned. After any error it refuses everything. It is safe for concurrent use.
type Silo struct {
	session *securesum.Session
	key     *edwards25519.Scalar
	names   []string
	limits  Limits

	mu     sync.Mutex
	failed error
	spent  Counts
	record func(Counts) error

	step       int      // of Align, the one that is due
	away       blinding // the names on the current lap
	kept       []byte   // their points, if there is no other silo to send them to
	pseudonyms []string // of the first so many names
	nameOf     map[string]string
}

// NewSilo returns the side of a silo that holds the names. The session's keys
// must be agreed before [Align], and a session serves one alignment.
//
// The share is the silo's long-lived secret, 32 bytes from crypto/rand.
// Pseudonyms stay the same as long as the same silos keep the same shares.
func NewSilo(session *securesum.Session, share [32]byte, names []string, limits Limits) (*Silo, error) {
	if share == [32]byte{} {
		return nil, input.Errorf("the silo's alignment share is all zeros; draw it at random")
	}
	if err := limits.validate("limit"); err != nil {
		return nil, err
	}
	if err := input.Range("the number of names to align", len(names), 0, maxNames); err != nil {
		return nil, err
	}
	for i, name := range names {
		// The server may be shown this error, so it does not give the name.
		if err := input.Range(fmt.Sprintf("the length in bytes of name %d", i+1), len(name), 1, maxNameBytes); err != nil {
			return nil, err
		}
	}
	return &Silo{session: session, key: deriveKey(share), names: slices.Clone(names), limits: limits}, nil
}

// Pseudonyms returns 32 hex digits for each of the silo's names, in their order,
// or nil until the silo is aligned. Sort them before they leave the silo: in
// the order of sorted names they would help the server to guess those.
func (s *Silo) Pseudonyms() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.aligned() {
		return nil
	}
	return slices.Clone(s.pseudonyms)
}

func (s *Silo) aligned() bool { return s.nameOf != nil }

// Respond answers a request of [Align], [Lookup] or [Resolve].
func (s *Silo) Respond(request []byte) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed != nil {
		return nil, fmt.Errorf("entity alignment has already failed: %w", s.failed)
	}
	reply, err := s.answer(request)
	s.failed = err
	return reply, err
}

func (s *Silo) answer(request []byte) ([]byte, error) {
	if len(request) > 0 {
		switch body := request[1:]; request[0] {
		case alignRequest:
			return s.align(body)
		case lookupRequest:
			return s.lookup(body)
		case resolveRequest:
			return s.resolve(body)
		}
	}
	return nil, errors.New("the request is not one of entity alignment")
}

// Format prints whose side this is, which keeps the key and names out of logs.
func (s *Silo) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "alignment in %v", s.session) }
