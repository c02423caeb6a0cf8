package dp

import (
	"crypto/hmac"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A Secret is the key from which randomness is drawn. Whoever knows it can
// regenerate the noise and subtract it. The zero Secret is known to everyone.
type Secret [32]byte

// NewSecret returns a Secret from the operating system's generator.
func NewSecret() Secret {
	var s Secret
	_, _ = cryptorand.Read(s[:]) // documented never to return an error
	return s
}

// SecretFromSeed returns a Secret for repeatable simulations. It hides nothing
// from someone who knows or can guess the seed.
func SecretFromSeed(seed uint64) Secret {
	var s Secret
	binary.BigEndian.PutUint64(s[:], seed)
	return s.child("seed")
}

// Derive returns the key for the use that labels name. Different lists of
// labels give independent keys, and none of them reveals s.
func (s Secret) Derive(labels ...string) Secret {
	return s.child("derive", labels...)
}

// Rand returns a ChaCha8 generator for shuffles and sampling. Every call starts
// the same stream afresh. Its floating-point samplers are not safe as privacy
// noise; [AddGaussian] is.
func (s Secret) Rand() *rand.Rand {
	return rand.New(rand.NewChaCha8(s.child("rand")))
}

// child is HMAC-SHA256 over length-prefixed strings. The purpose keeps this
// package's own keys apart from any that a caller can derive.
func (s Secret) child(purpose string, labels ...string) Secret {
	var message []byte
	for _, part := range append([]string{purpose}, labels...) {
		message = binary.BigEndian.AppendUint64(message, uint64(len(part)))
		message = append(message, part...)
	}
	mac := hmac.New(sha256.New, s[:])
	mac.Write(message)
	return Secret(mac.Sum(nil))
}

// MarshalText reveals the Secret as 64 hexadecimal digits, for storage.
func (s Secret) MarshalText() ([]byte, error) {
	return hex.AppendEncode(nil, s[:]), nil
}

// UnmarshalText reads what [Secret.MarshalText] wrote.
func (s *Secret) UnmarshalText(text []byte) error {
	key, err := hex.AppendDecode(nil, text)
	if err != nil || len(key) != len(s) {
		// Not wrapped, because hex's error quotes part of the text.
		return input.Errorf("the secret is malformed; give exactly %d hexadecimal digits", 2*len(s))
	}
	*s = Secret(key)
	return nil
}

// Format prints a placeholder in place of the key. Package fmt bypasses it, and
// shows the bytes, for a Secret wrongly given to %p or %w and for one in an
// unexported field, so do not print a struct that keeps one there.
func (Secret) Format(f fmt.State, _ rune) {
	fmt.Fprint(f, "[secret]")
}
