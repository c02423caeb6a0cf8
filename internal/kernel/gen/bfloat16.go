package main

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// evex emits EVEX.512.F3.0F38.W0 opcode /r on three registers, as data: neither
// avo nor the assembler knows the bfloat16 instructions.
func evex(opcode byte, second, first, dst reg.VecPhysical) {
	r, v, m := byte(dst.PhysicalIndex()), byte(first.PhysicalIndex()), byte(second.PhysicalIndex())
	inverted := func(number byte, bit int) byte { return ^number >> bit & 1 }
	prefix := []byte{
		0x62,
		inverted(r, 3)<<7 | inverted(m, 4)<<6 | inverted(m, 3)<<5 | inverted(r, 4)<<4 | 0b0010,
		(^v&15)<<3 | 0b110,
		0b0100_0000 | inverted(v, 4)<<3,
	}
	modRM := 0b11<<6 | (r&7)<<3 | m&7
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(binary.LittleEndian.Uint32(prefix))}})
	Instruction(&ir.Instruction{Opcode: "WORD", Operands: []Op{U16(uint16(modRM)<<8 | uint16(opcode))}})
}

// dotPairs is VDPBF16PS: each lane of x and y holds two values, and both
// products are added to sum.
func dotPairs(x, y, sum reg.VecPhysical) { evex(0x52, x, y, sum) }

func roundToBFloat16(s isa) {
	pairs, x := base("pairs"), base("x")
	s.each(length("x"), func(at step) {
		VMOVAPS(at.load(x), reg.Z0)
		evex(0x72, reg.Z0, reg.Z0, reg.Z0) // VCVTNEPS2BF16 Z0, Y0
		place := Mem{Base: pairs, Index: at.index, Scale: 2, Disp: at.slot * s.bytes() / 2}
		if at.mask == nil {
			VMOVDQU16(reg.Y0, place)
		} else {
			VMOVDQU16(reg.Y0, at.mask, place)
		}
	})
}
