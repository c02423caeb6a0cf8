package securesum

import (
	"crypto/cipher"
	"fmt"
	"slices"
)

// SealOverhead is how many bytes longer a box is than its message.
const SealOverhead = 16

// Seal returns a box that only silo to can open, and only as this silo's
// message under label in this session. The server that relays it sees its
// length. A label works once for each recipient.
func (s *Session) Seal(to, label string, message []byte) ([]byte, error) {
	aead, err := s.channel(to, s.roster.Silos[s.self], use{"seal for " + to, label})
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, make([]byte, aead.NonceSize()), message, nil), nil
}

// Open returns the message that silo from sealed for this one under label. A
// label can be tried once for each sender, so a replayed box is refused.
func (s *Session) Open(from, label string, box []byte) ([]byte, error) {
	aead, err := s.channel(from, from, use{"open a box from " + from, label})
	if err != nil {
		return nil, err
	}
	message, err := aead.Open(nil, make([]byte, aead.NonceSize()), box, nil)
	if err != nil {
		return nil, fmt.Errorf("the box %q from silo %q was altered or misdelivered", label, from)
	}
	return message, nil
}

// channel returns the cipher for one message between this silo and another.
// Its key seals nothing else, so the nonce may be zero.
func (s *Session) channel(other, sender string, u use) (cipher.AEAD, error) {
	peer := slices.Index(s.roster.Silos, other)
	if peer < 0 || peer == s.self {
		return nil, fmt.Errorf("%q is not another silo on the roster", other)
	}
	secrets, err := s.spend(u)
	if err != nil {
		return nil, err
	}
	key, err := newCipher(secrets[peer], "box from "+sender, u.label)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(key)
}
