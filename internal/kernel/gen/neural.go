package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// Package kernel has the same two constants, and says what they are for.
const (
	negligibleMoment = 0x1p-100
	negligibleScore  = -80
)

func adam(s isa) {
	weights, gradient, mean, square := base("weights"), base("gradient"), base("mean"), base("square")
	rate, epsilon, gradientScale := s.argument("rate"), s.argument("epsilon"), s.argument("gradientScale")
	beta1, beta2, floor := s.argument("beta1"), s.argument("beta2"), s.constant(negligibleMoment)
	rest1, rest2 := s.apply(VSUBPS, beta1, s.constant(1)), s.apply(VSUBPS, beta2, s.constant(1))
	s.each(length("weights"), func(at step) {
		g := s.apply(VMULPS, at.load(gradient), gradientScale)

		m := s.apply(VMULPS, at.load(mean), beta1)
		VFMADD231PS(g, rest1, m)
		m = s.zeroWhereAtMost(m, s.abs(m), floor)
		at.store(m, mean)

		v := s.apply(VMULPS, at.load(square), beta2)
		VFMADD231PS(s.apply(VMULPS, g, g), rest2, v)
		v = s.zeroWhereAtMost(v, v, floor)
		at.store(v, square)

		w := at.load(weights)
		VFNMADD231PS(s.apply(VDIVPS, s.apply(VADDPS, s.apply(VSQRTPS, v), epsilon), m), rate, w)
		at.store(w, weights)
	})
}

func gate(s isa) {
	gradient, activation, zero := base("gradient"), base("activation"), s.zero()
	s.each(length("gradient"), func(at step) {
		at.store(s.zeroWhereAtMost(at.load(gradient), at.load(activation), zero), gradient)
	})
}

// gelu computes max(x, 0) − t·Φ(−t) for t = |x|. Formula 26.2.19 of Abramowitz
// and Stegun gives Φ(−t) as p(t)⁻¹⁶/2, to within 1.5e-7.
func gelu(s isa) {
	x, zero := base("x"), s.zero()
	s.each(length("x"), func(at step) {
		v := at.load(x)
		t := s.apply(VMINPS, s.abs(v), s.constant(10)) // The power must not overflow.
		p := s.polynomial(t, 1, 0.0498673470, 0.0211410061, 0.0032776263, 0.0000380036, 0.0000488906, 0.0000053830)
		for range 4 {
			VMULPS(p, p, p)
		}
		v = s.apply(VMAXPS, v, zero)
		VFNMADD231PS(s.apply(VDIVPS, p, t), s.constant(0.5), v)
		at.store(v, x)
	})
}

func maximum(s isa) {
	x, tops := base("x"), accumulators(func() vector { return s.constant(-math.MaxFloat32) })
	s.each(length("x"), func(at step) {
		VMAXPS(tops[at.slot], at.pad(at.load(x), -math.MaxFloat32), tops[at.slot])
	})
	s.result(VMAXPS, tops)
}

// exp returns eˣ for x ≤ 0, as 2ⁿ·eʳ with n whole and |r| ≤ ln(2)/2.
func (s isa) exp(x vector) vector {
	const (
		ln2High      = 355.0 / 512 // short enough for n times it to be exact
		exponentBias = 127
		mantissaBits = 23
	)
	whole := s.apply(VCVTPS2DQ, s.apply(VMULPS, x, s.constant(math.Log2E)))
	n, r := s.apply(VCVTDQ2PS, whole), s.apply(VMOVAPS, x)
	VFNMADD231PS(n, s.constant(ln2High), r)
	VFNMADD231PS(n, s.constant(math.Ln2-ln2High), r)
	series := s.polynomial(r, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040)
	power := s.apply(VPSLLD, U8(mantissaBits), s.apply(VPADDD, whole, s.bits(exponentBias)))
	return s.zeroWhereAtMost(s.apply(VMULPS, series, power), x, s.constant(negligibleScore))
}

func exponentiate(s isa) {
	x, shift, sums := base("x"), s.argument("shift"), accumulators(s.zero)
	s.each(length("x"), func(at step) {
		v := s.exp(s.apply(VSUBPS, shift, at.load(x)))
		at.store(v, x)
		VADDPS(at.pad(v, 0), sums[at.slot], sums[at.slot])
	})
	s.result(VADDPS, sums)
}

func total(s isa) {
	x, sums := base("x"), accumulators(s.zero)
	s.each(length("x"), func(at step) { VADDPS(at.load(x), sums[at.slot], sums[at.slot]) })
	s.result(VADDPS, sums)
}

func center(s isa) {
	x, mean, squares := base("x"), s.argument("mean"), accumulators(s.zero)
	s.each(length("x"), func(at step) {
		v := at.pad(s.apply(VSUBPS, mean, at.load(x)), 0)
		at.store(v, x)
		VFMADD231PS(v, v, squares[at.slot])
	})
	s.result(VADDPS, squares)
}

func affine(s isa) {
	x, a, gain, bias := base("x"), s.argument("a"), base("gain"), base("bias")
	s.each(length("x"), func(at step) {
		v := s.apply(VMULPS, at.load(x), a)
		at.store(s.timesPlus(at.load(bias), at.load(gain), v), x)
	})
}
