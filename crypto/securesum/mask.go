package securesum

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/securesum/field"
)

// Mask hides values in place. Added modulo 2⁶⁴ over all the silos, which must
// use the same label, the masks cancel. Two vectors under one mask would give
// away their difference, so a label works once, here or in [Session.MaskField]
// or [Session.Contribute].
func (s *Session) Mask(label string, values []uint64) error {
	words, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return err
	}
	if err := s.maskRing(label, ring64, words); err != nil {
		return err
	}
	_, err = binary.Decode(words, binary.LittleEndian, values)
	return err
}

// MaskField is [Session.Mask] modulo [field.Prime].
func (s *Session) MaskField(label string, values []uint64) error {
	if len(values) > 0 && slices.Max(values) >= field.Prime {
		return errors.New("a value to mask is not below the field's prime")
	}
	return s.eachStream("field", label, 8*len(values), func(stream *keystream, subtract bool) {
		apply := field.Add
		if subtract {
			apply = field.Sub
		}
		for i, value := range values {
			values[i] = apply(value, field.Random(stream))
		}
	})
}

func (s *Session) maskRing(label string, r ring, words []byte) error {
	return s.eachStream(r.name, label, len(words), func(stream *keystream, subtract bool) {
		for part := range slices.Chunk(words, len(stream.block)) {
			r.add(part, stream.nextBlock(), subtract)
		}
	})
}

// eachStream spends label and calls mask with the stream shared with each peer.
// Of each pair, the silo that comes later on the roster subtracts.
func (s *Session) eachStream(purpose, label string, size int, mask func(stream *keystream, subtract bool)) error {
	secrets, err := s.spend(use{"mask", label})
	if err != nil {
		return err
	}
	block := make([]byte, min(max(size, aes.BlockSize), maxBlock))
	for peer, secret := range secrets {
		if peer == s.self {
			continue
		}
		key, err := newCipher(secret, purpose, label)
		if err != nil {
			return err
		}
		// The key makes this one stream, so the counter may start at zero.
		mask(&keystream{ctr: cipher.NewCTR(key, make([]byte, aes.BlockSize)), block: block}, peer < s.self)
	}
	return nil
}

// maxBlock keeps a piece of a mask in the first-level cache.
const maxBlock = 8 << 10

// A keystream yields a mask by the block or by the word.
type keystream struct {
	ctr           cipher.Stream
	block, unread []byte
}

func (k *keystream) nextBlock() []byte {
	clear(k.block)
	k.ctr.XORKeyStream(k.block, k.block)
	return k.block
}

func (k *keystream) Uint64() uint64 {
	if len(k.unread) == 0 {
		k.unread = k.nextBlock()
	}
	word := binary.LittleEndian.Uint64(k.unread)
	k.unread = k.unread[8:]
	return word
}
