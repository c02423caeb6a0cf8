package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const unroll = 4

var labels int

func newLabel(purpose string) string {
	labels++
	return fmt.Sprint(purpose, labels)
}

// countDown emits: for ; n >= by; n -= by { body }.
func countDown(n reg.Register, by int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(n, U32(by))
	JLT(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(by), n)
	CMPQ(n, U32(by))
	JGE(LabelRef(loop))
	Label(done)
}

// unless emits body, and skips it if jump is taken on comparing n with value.
func unless(jump func(Op), n reg.Register, value int, body func()) {
	skip := newLabel("skip")
	CMPQ(n, U32(value))
	jump(LabelRef(skip))
	body()
	Label(skip)
}

// A step is one vector's worth of a loop over slices.
type step struct {
	isa
	index  reg.Register // where the iteration starts, in values
	slot   int          // which of the iteration's unrolled steps this is
	mask   reg.Register // the lanes that exist; nil if all do
	single bool         // only the first lane exists: NEON has no masks
}

// each emits a loop over n values: unrolled, then a vector at a time, then one
// masked step or a few single ones, which touch no memory past the end.
func (s isa) each(n reg.Register, body func(step)) {
	index, left := GP64(), clone(n)
	XORQ(index, index)
	for _, steps := range []int{unroll, 1} {
		countDown(left, steps*s.lanes, func() {
			for slot := range steps {
				body(step{isa: s, index: index, slot: slot})
			}
			ADDQ(U32(steps*s.lanes), index)
		})
	}
	if s == neon {
		countDown(left, 1, func() {
			body(step{isa: s, index: index, single: true})
			ADDQ(U32(1), index)
		})
		return
	}
	unless(JEQ, left, 0, func() { body(step{isa: s, index: index, mask: s.firstLanes(left)}) })
}

// maskWindow is eight set lanes and then eight clear ones.
var maskWindow = func() Mem {
	window := GLOBL("maskWindow", RODATA|NOPTR)
	for i := range avx2.lanes {
		DATA(i*floatBytes, U32(1<<32-1))
	}
	for i := range avx2.lanes {
		DATA(avx2.bytes()+i*floatBytes, U32(0))
	}
	return window
}()

// firstLanes returns a mask of the first n lanes. It overwrites n.
func (s isa) firstLanes(n reg.Register) reg.Register {
	if s == avx2 {
		NEGQ(n)
		return s.apply(VMOVUPS, Mem{Base: address(maskWindow), Index: n, Scale: floatBytes, Disp: s.bytes()})
	}
	bits, mask := GP64(), K()
	XORQ(bits, bits)
	BTSQ(n, bits)
	DECQ(bits)
	KMOVW(bits.As32(), mask)
	return mask
}

func (at step) in(slice reg.Register) Mem {
	return Mem{Base: slice, Index: at.index, Scale: floatBytes, Disp: at.slot * at.bytes()}
}

// load reads the step's values of a slice. Lanes past the end are 0.
func (at step) load(slice reg.Register) vector {
	v := at.vector()
	switch {
	case at.single:
		VMOVSS(at.in(slice), v)
	case at.mask == nil:
		VMOVUPS(at.in(slice), v)
	case at.isa == avx512:
		VMOVUPS_Z(at.in(slice), at.mask, v)
	default:
		VMASKMOVPS(at.in(slice), at.mask, v)
	}
	return v
}

func (at step) store(v vector, slice reg.Register) {
	switch {
	case at.single:
		VMOVSS(v, at.in(slice))
	case at.mask == nil:
		VMOVUPS(v, at.in(slice))
	case at.isa == avx512:
		VMOVUPS(v, at.mask, at.in(slice))
	default:
		VMASKMOVPS(v, at.mask, at.in(slice))
	}
}

// pad returns v with filler in the lanes past the end, to keep them out of a
// reduction.
func (at step) pad(v vector, filler float32) vector {
	if at.mask == nil && !at.single {
		return v
	}
	padded := at.constant(filler)
	switch at.isa {
	case neon:
		insertFirst(v, padded)
	case avx512:
		VBLENDMPS(v, padded, at.mask, padded)
	default:
		VBLENDVPS(at.mask, v, padded, padded)
	}
	return padded
}
