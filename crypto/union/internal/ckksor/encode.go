package ckksor

import (
	"errors"
	"math"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
)

// logRoughScale is the scale that float64 can fill. Its cube, less two primes,
// is the scale of a ciphertext.
const logRoughScale = 2 * logScale / 3

// encode returns the plaintext whose slots hold 1 − bit.
//
// Encoding in float64 leaves an error that depends on the bits, far above the
// encryption's own and so too large for the flooding, and lattigo's encoder for
// big floats is slow. But x²(3 − 2x) maps both 0 + ε and 1 + ε to within about
// 3ε² of 0 and 1. Applied once, in the ring's exact arithmetic, it leaves only
// the error of the last rounding.
func (s *scheme) encode(block []uint64) (*rlwe.Plaintext, error) {
	values := make([]float64, slots)
	for i := range 64 * len(block) {
		values[i] = float64(^block[i/64] >> (i % 64) & 1)
	}
	rough := ckks.NewPlaintext(s.wide, s.wide.MaxLevel())
	rough.Scale = rlwe.NewScale(1 << logRoughScale)
	if err := s.encoder.Encode(values, rough); err != nil {
		return nil, err
	}

	r, x := s.wide.RingQ(), rough.Value
	y := r.NewPoly()
	r.Add(x, x, y)
	r.Neg(y, y)
	r.AddScalar(y, 3<<logRoughScale, y)
	r.MulCoeffsBarrett(y, x, y)
	r.MulCoeffsBarrett(y, x, y)

	exact := ckks.NewPlaintext(s.ckks, s.ckks.MaxLevel())
	exact.Scale = s.scale
	r.DivRoundByLastModulusManyNTT(2, y, x, exact.Value)
	return exact, nil
}

// decode sets the block's bits whose slots are nearer to 0 than to 1.
func (s *scheme) decode(product *rlwe.Plaintext, block []uint64) error {
	// With one prime left, lattigo decodes without big integers.
	r := s.productRing()
	short := ckks.NewPlaintext(s.ckks, 0)
	short.Scale = product.Scale.Div(rlwe.NewScale(r.SubRings[productLevel].Modulus))
	r.DivRoundByLastModulusNTT(product.Value, short.Value)

	values := make([]float64, slots)
	if err := s.encoder.Decode(short, values); err != nil {
		return err
	}
	for i, value := range values[:64*len(block)] {
		switch math.Round(value) {
		case 0:
			block[i/64] |= 1 << (i % 64)
		case 1:
		default:
			return errors.New("a product decrypted to neither 0 nor 1: a silo sent a wrong key, ciphertext or share")
		}
	}
	return nil
}
