package securesum

import "encoding/binary"

// A ring is wrapping arithmetic on little-endian words, done in the bytes that
// travel so that a long vector is never copied.
type ring struct {
	name string
	size int // of a word, in bytes
}

var (
	ring32 = ring{"ring32", 4}
	ring64 = ring{"ring64", 8}
)

func (r ring) get(words []byte, i int) int64 {
	if r.size == 4 {
		return int64(int32(binary.LittleEndian.Uint32(words[4*i:])))
	}
	return int64(binary.LittleEndian.Uint64(words[8*i:]))
}

func (r ring) set(words []byte, i int, value int64) {
	if r.size == 4 {
		binary.LittleEndian.PutUint32(words[4*i:], uint32(value))
		return
	}
	binary.LittleEndian.PutUint64(words[8*i:], uint64(value))
}

// add adds to each word of dst, or subtracts from it, the same word of src.
func (r ring) add(dst, src []byte, subtract bool) {
	sign := int64(1)
	if subtract {
		sign = -1
	}
	for i := range len(dst) / r.size {
		r.set(dst, i, r.get(dst, i)+sign*r.get(src, i))
	}
}
