package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const smallestNormal = 0x1p-126

// coordinates returns the number of complex values in x.
func coordinates() reg.Register {
	n := length("x")
	SHRQ(U8(1), n)
	return n
}

// parts returns where a vector of n complex values keeps each half.
func parts(slice string, n reg.Register) (re, im reg.Register) {
	re = base(slice)
	return re, address(Mem{Base: re, Index: n, Scale: floatBytes})
}

func (s isa) squaredModulus(re, im vector) vector {
	square := s.apply(VMULPS, re, re)
	VFMADD231PS(im, im, square)
	return square
}

// complexProduct takes the instructions that bring y's imaginary part into the
// product's real and imaginary parts. Conjugating y swaps them.
func complexProduct(intoRe, intoIm instruction) func(isa) {
	return func(s isa) {
		n := coordinates()
		dstRe, dstIm := parts("dst", n)
		xRe, xIm := parts("x", n)
		yRe, yIm := parts("y", n)
		s.each(n, func(at step) {
			a, b, c, d := at.load(xRe), at.load(xIm), at.load(yRe), at.load(yIm)
			re, im := s.apply(VMULPS, a, c), s.apply(VMULPS, b, c)
			intoRe(b, d, re)
			intoIm(a, d, im)
			at.store(re, dstRe)
			at.store(im, dstIm)
		})
	}
}

func modulusDistance(s isa) {
	n := coordinates()
	xRe, xIm := parts("x", n)
	yRe, yIm := parts("y", n)
	sums, floor := accumulators(s.zero), s.constant(smallestNormal)
	s.each(n, func(at step) {
		re := s.apply(VSUBPS, at.load(yRe), at.load(xRe))
		im := s.apply(VSUBPS, at.load(yIm), at.load(xIm))
		square, sum := s.squaredModulus(re, im), sums[at.slot]
		if s != avx512 { // The others' reciprocal roots have at most 11 good bits.
			VADDPS(s.apply(VSQRTPS, square), sum, sum)
			return
		}
		// √q = q/√q, where the floor keeps 0 from becoming 0·∞.
		VFMADD231PS(s.apply(VRSQRT14PS, s.apply(VMAXPS, square, floor)), square, sum)
	})
	s.result(VADDPS, sums)
}

func phases(s isa) {
	n := coordinates()
	dstRe, dstIm := parts("dst", n)
	xRe, xIm := parts("x", n)
	one, floor := s.constant(1), s.constant(smallestNormal)
	s.each(n, func(at step) {
		re, im := at.load(xRe), at.load(xIm)
		square := s.squaredModulus(re, im)
		inverse := s.zeroWhereAtMost(s.apply(VDIVPS, s.apply(VSQRTPS, square), one), square, floor)
		at.store(s.apply(VMULPS, re, inverse), dstRe)
		at.store(s.apply(VMULPS, im, inverse), dstIm)
	})
}
