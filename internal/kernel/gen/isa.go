package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set. Its methods hide what differs between them.
type isa struct {
	name             string
	lanes, registers int
}

var (
	avx512 = isa{"AVX512", 16, 32}
	avx2   = isa{"AVX2", 8, 16}
	neon   = isa{"NEON", 4, 32}
)

const (
	floatBytes = 4
	lineBytes  = 64
)

type vector = reg.VecVirtual

// An instruction is one of avo's emitters, such as VADDPS.
type instruction = func(...Op)

func (s isa) bytes() int { return s.lanes * floatBytes }

func (s isa) vector() vector {
	switch s {
	case avx512:
		return ZMM()
	case avx2:
		return YMM()
	default:
		return XMM()
	}
}

// apply emits op on the sources and returns the new register that it writes.
func (s isa) apply(op instruction, sources ...Op) vector {
	v := s.vector()
	op(append(sources, v)...)
	return v
}

func (s isa) zero() vector {
	v := s.vector()
	VXORPS(v, v, v)
	return v
}

// argument broadcasts a float32 parameter.
func (s isa) argument(name string) vector {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.apply(VBROADCASTSS, parameter.Addr)
}

var constants = map[uint32]Mem{}

// bits broadcasts a bit pattern. That takes only a load port, so loops do it
// where they need the value and leave the registers free.
func (s isa) bits(pattern uint32) vector {
	if s == neon {
		return s.apply(VMOVUPS, splat(pattern))
	}
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = ConstData(fmt.Sprintf("bits%08x", pattern), U32(pattern))
	}
	return s.apply(VBROADCASTSS, constants[pattern])
}

func (s isa) constant(value float32) vector { return s.bits(math.Float32bits(value)) }

func (s isa) abs(v vector) vector { return s.apply(VANDPS, s.bits(1<<31-1), v) }

// timesPlus returns v·factor + addend, in the register of v or of addend.
func (s isa) timesPlus(addend, factor, v vector) vector {
	if s == neon {
		VFMADD231PS(factor, v, addend)
		return addend
	}
	VFMADD213PS(addend, factor, v)
	return v
}

// polynomial evaluates c[0] + c[1]·x + … by Horner's rule.
func (s isa) polynomial(x vector, c ...float32) vector {
	p := s.constant(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		p = s.timesPlus(s.constant(c[i]), x, p)
	}
	return p
}

// zeroWhereAtMost returns v, with 0 in the lanes where key ≤ bound. A key that
// is NaN keeps its lane, so that a diverged run shows.
func (s isa) zeroWhereAtMost(v, key, bound vector) vector {
	const notLessOrEqual = U8(0x16)
	switch s {
	case neon:
		return s.apply(bic, s.apply(fcmge, key, bound), v)
	case avx2:
		return s.apply(VANDPS, s.apply(VCMPPS, notLessOrEqual, bound, key), v)
	}
	keep, kept := K(), s.vector()
	VCMPPS(notLessOrEqual, bound, key, keep)
	VMOVAPS_Z(v, keep, kept)
	return kept
}

// accumulators returns a register for each step of an unrolled loop, so that
// no step waits for the one before.
func accumulators(start func() vector) (acc [unroll]vector) {
	for i := range acc {
		acc[i] = start()
	}
	return acc
}

// reduce folds every lane of the accumulators into one float32.
func (s isa) reduce(op instruction, acc [unroll]vector) reg.Register {
	v := s.apply(op, s.apply(op, acc[0], acc[1]), s.apply(op, acc[2], acc[3]))
	if s == neon {
		for _, rotation := range []U8{2 * floatBytes, floatBytes} {
			op(s.apply(VPALIGNR, rotation, v, v), v, v)
		}
		return v
	}
	low, high := v.AsX(), YMM()
	if s == avx512 {
		VEXTRACTF32X8(U8(1), v, high)
		op(high, v.AsY(), v.AsY())
		VEXTRACTF32X4(U8(1), v.AsY(), high.AsX())
	} else {
		VEXTRACTF128(U8(1), v, high.AsX())
	}
	op(high.AsX(), low, low)
	for _, swap := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPERMILPS(swap, low, high.AsX())
		op(high.AsX(), low, low)
	}
	return low
}

// result returns the reduction of the accumulators to the caller.
func (s isa) result(op instruction, acc [unroll]vector) {
	slot, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSS(s.reduce(op, acc), slot.Addr)
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

// stride loads a parameter that counts float32 values, as a count of bytes.
func stride(name string) reg.Register {
	r := Load(Param(name), GP64())
	SHLQ(U8(2), r)
	return r
}

func address(m Mem) reg.Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}
