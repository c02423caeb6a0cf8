package matrix

import (
	"encoding/binary"
	"math"
	"os"
	"unsafe"

	"github.com/nlpodyssey/safetensors"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Stored is a matrix that is still in its [File].
type Stored struct {
	Rows, Cols int

	file        *os.File
	offset      int64
	dtype       safetensors.DType
	order       binary.ByteOrder
	columnMajor bool
}

// Read fills dst, which has s.Cols columns, with the rows from first on. It
// is safe for concurrent use.
func (s Stored) Read(dst Matrix, first int) error {
	if !s.columnMajor || len(dst.Data) == 0 {
		return s.readNumbers(dst.Data, first*s.Cols)
	}
	column := make([]float32, dst.Rows)
	for j := range s.Cols {
		if err := s.readNumbers(column, j*s.Rows+first); err != nil {
			return err
		}
		for i, x := range column {
			dst.Data[i*s.Cols+j] = x
		}
	}
	return nil
}

// readNumbers fills dst with the tensor's numbers, in the file's order, from
// the one at index first on.
func (s Stored) readNumbers(dst []float32, first int) error {
	size := int(s.dtype.Size())
	if s.dtype == safetensors.F32 && s.order == hostOrder {
		return s.readBytes(bytesOf(dst), first*size)
	}
	const chunk = 1 << 15
	decode := decoders[s.dtype]
	raw := make([]byte, min(chunk, len(dst))*size)
	for lo := 0; lo < len(dst); lo += chunk {
		part := dst[lo:min(lo+chunk, len(dst))]
		if err := s.readBytes(raw[:len(part)*size], (first+lo)*size); err != nil {
			return err
		}
		for i := range part {
			part[i] = decode(s.order, raw[i*size:])
		}
	}
	return nil
}

func (s Stored) readBytes(dst []byte, at int) error {
	if _, err := s.file.ReadAt(dst, s.offset+int64(at)); err != nil {
		return input.Errorf("%s changed or failed while it was being read: %w", s.file.Name(), err)
	}
	return nil
}

var decoders = map[safetensors.DType]func(binary.ByteOrder, []byte) float32{
	safetensors.F16:  func(o binary.ByteOrder, b []byte) float32 { return fromHalf(o.Uint16(b)) },
	safetensors.BF16: func(o binary.ByteOrder, b []byte) float32 { return math.Float32frombits(uint32(o.Uint16(b)) << 16) },
	safetensors.F32:  func(o binary.ByteOrder, b []byte) float32 { return math.Float32frombits(o.Uint32(b)) },
	safetensors.F64:  func(o binary.ByteOrder, b []byte) float32 { return float32(math.Float64frombits(o.Uint64(b))) },
}

// fromHalf widens an IEEE 754 binary16 number.
func fromHalf(half uint16) float32 {
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 { // Infinite, or not a number.
		return math.Float32frombits(bits | 0x7f800000)
	}
	// The exponents' biases are 127 and 15. Scaling gets subnormals right too.
	return math.Float32frombits(bits) * 0x1p112
}

var hostOrder = func() binary.ByteOrder {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return binary.LittleEndian
	}
	return binary.BigEndian
}()

// bytesOf returns the memory of numbers.
func bytesOf(numbers []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 4*len(numbers))
}

// littleEndian returns numbers as a file holds them, copied only if need be.
func littleEndian(numbers []float32) []byte {
	if hostOrder == binary.LittleEndian {
		return bytesOf(numbers)
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, numbers) // Never fails on a []float32.
	return encoded
}
