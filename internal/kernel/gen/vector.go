package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// dotSums accumulates the products of x with each of ys, reading x once.
func dotSums(s isa, n, x reg.Register, ys ...reg.Register) [][unroll]vector {
	sums := make([][unroll]vector, len(ys))
	for i := range sums {
		sums[i] = accumulators(s.zero)
	}
	s.each(n, func(at step) {
		v := at.load(x)
		for i, y := range ys {
			VFMADD231PS(at.load(y), v, sums[i][at.slot])
		}
	})
	return sums
}

func dot(s isa) {
	s.result(VADDPS, dotSums(s, length("x"), base("x"), base("y"))[0])
}

func dots(s isa) {
	out, x, n := base("out"), base("x"), length("x")
	table, rows, left := base("table"), base("rows"), length("rows")
	for _, together := range []int{s.registers / 2 / unroll, 1} {
		countDown(left, together, func() {
			ys := make([]reg.Register, together)
			for i := range ys {
				offset := GP64()
				MOVLQSX(Mem{Base: rows, Disp: 4 * i}, offset)
				IMULQ(n, offset)
				ys[i] = address(Mem{Base: table, Index: offset, Scale: floatBytes})
			}
			for i, sum := range dotSums(s, n, x, ys...) {
				VMOVSS(s.reduce(VADDPS, sum), Mem{Base: out, Disp: floatBytes * i})
			}
			ADDQ(U32(4*together), rows)
			ADDQ(U32(floatBytes*together), out)
		})
	}
}

func axpy(s isa) {
	a, x, y := s.argument("a"), base("x"), base("y")
	s.each(length("x"), func(at step) {
		v := at.load(y)
		VFMADD231PS(at.load(x), a, v)
		at.store(v, y)
	})
}

func scale(s isa) {
	a, x := s.argument("a"), base("x")
	s.each(length("x"), func(at step) { at.store(s.apply(VMULPS, at.load(x), a), x) })
}

func combine(s isa) {
	dst, a, x, b, y := base("dst"), s.argument("a"), base("x"), s.argument("b"), base("y")
	squares := accumulators(s.zero)
	s.each(length("x"), func(at step) {
		v := s.apply(VMULPS, at.load(x), a)
		VFMADD231PS(at.load(y), b, v)
		at.store(v, dst)
		v = at.pad(v, 0)
		VFMADD231PS(v, v, squares[at.slot])
	})
	s.result(VADDPS, squares)
}

func mul(s isa) {
	dst, x, y := base("dst"), base("x"), base("y")
	s.each(length("x"), func(at step) { at.store(s.apply(VMULPS, at.load(x), at.load(y)), dst) })
}

func prefetch(isa) {
	x, left := base("x"), length("x")
	// Unless x is aligned, its end lies in a line that the loop does not reach.
	last := address(Mem{Base: x, Index: left, Scale: floatBytes, Disp: -1})
	ADDQ(U32(lineBytes/floatBytes-1), left)
	countDown(left, lineBytes/floatBytes, func() {
		PREFETCHT0(Mem{Base: x})
		ADDQ(U32(lineBytes), x)
	})
	PREFETCHT0(Mem{Base: last})
}
