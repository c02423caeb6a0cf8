package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
)

// These NEON instructions have no equivalent in AVX. avo needs to know only
// what each reads and writes.
var (
	fcmge       = writing("FCMGE")      // (y, x, mask): mask = x ≥ y
	bic         = writing("BIC")        // (mask, x, dst): dst = x &^ mask
	insertFirst = updating("INS")       // (x, dst): dst[0] = x[0]
	fmlaByFirst = updating("FMLA elem") // (x, y, sum): sum += x[0]·y
)

func writing(opcode string) instruction {
	return func(operands ...Op) { emitNEON(opcode, operands, operands[:len(operands)-1]) }
}

func updating(opcode string) instruction {
	return func(operands ...Op) { emitNEON(opcode, operands, operands) }
}

func emitNEON(opcode string, operands, inputs []Op) {
	Instruction(&ir.Instruction{
		Opcode:   opcode,
		Operands: operands,
		Inputs:   slices.Clone(inputs),
		Outputs:  []Op{operands[len(operands)-1]},
	})
}

// splats lists NEON's constants. Each is stored in all four lanes, because the
// load that would broadcast it takes no offset.
var splats []uint32

func splat(pattern uint32) Mem {
	if !slices.Contains(splats, pattern) {
		splats = append(splats, pattern)
	}
	return NewDataAddr(NewStaticSymbol("splats"), slices.Index(splats, pattern)*neon.bytes())
}

// spellings gives the arm64 for an opcode and its kinds of operand: constant,
// label, memory, general register or vector. Vectors arrive as bare numbers.
var spellings = map[string]string{
	"MOVQ rr":    "MOVD %s, %s",
	"MOVQ mr":    "MOVD %s, %s",
	"MOVLQSX mr": "MOVW %s, %s",
	"LEAQ mr":    "MOVD $%s, %s",
	"ADDQ cr":    "ADD %s, %s",
	"ADDQ rr":    "ADD %s, %s",
	"SUBQ cr":    "SUB %s, %s",
	"IMULQ rr":   "MUL %s, %s",
	"XORQ rr":    "EOR %s, %s",
	"SHLQ cr":    "LSL %s, %s",
	"SHRQ cr":    "LSR %s, %s",
	"CMPQ rc":    "CMP %[2]s, %[1]s",
	"JEQ l":      "BEQ %s",
	"JGE l":      "BGE %s",
	"JLT l":      "BLT %s",
	"RET ":       "RET",

	"PREFETCHT0 m":    "PRFM %s, PLDL1KEEP",
	"PREFETCHT1 m":    "PRFM %s, PLDL2KEEP",
	"VMOVUPS mv":      "FMOVQ %s, F%s",
	"VMOVUPS vm":      "FMOVQ F%s, %s",
	"VMOVSS mv":       "FMOVS %s, F%s",
	"VMOVSS vm":       "FMOVS F%s, %s",
	"VBROADCASTSS mv": "FMOVS %s, F%s\n\tVDUP V%[2]s.S[0], V%[2]s.S4",

	"VMOVAPS vv":       "VMOV V%s.B16, V%s.B16",
	"INS vv":           "VMOV V%s.S[0], V%s.S[0]",
	"VANDPS vvv":       "VAND V%s.B16, V%s.B16, V%s.B16",
	"VXORPS vvv":       "VEOR V%s.B16, V%s.B16, V%s.B16",
	"VPADDD vvv":       "VADD V%s.S4, V%s.S4, V%s.S4",
	"VPSLLD cvv":       "VSHL %s, V%s.S4, V%s.S4",
	"VPALIGNR cvvv":    "VEXT %[1]s, V%[3]s.B16, V%[2]s.B16, V%[4]s.B16",
	"VUNPCKLPS vvv":    "VZIP1 V%s.S4, V%s.S4, V%s.S4",
	"VUNPCKHPS vvv":    "VZIP2 V%s.S4, V%s.S4, V%s.S4",
	"VUNPCKLPD vvv":    "VZIP1 V%s.D2, V%s.D2, V%s.D2",
	"VUNPCKHPD vvv":    "VZIP2 V%s.D2, V%s.D2, V%s.D2",
	"VFMADD231PS vvv":  "VFMLA V%s.S4, V%s.S4, V%s.S4",
	"VFNMADD231PS vvv": "VFMLS V%s.S4, V%s.S4, V%s.S4",
}

// An encoding is an instruction that Go's assembler lacks: its bits when every
// register is 0, and how Arm writes it, destination first.
type encoding struct {
	bits   uint32
	syntax string
}

var encodings = map[string]encoding{
	"VADDPS vvv":    {0x4e20d400, "fadd v%d.4s, v%d.4s, v%d.4s"},
	"VSUBPS vvv":    {0x4ea0d400, "fsub v%d.4s, v%d.4s, v%d.4s"},
	"VMULPS vvv":    {0x6e20dc00, "fmul v%d.4s, v%d.4s, v%d.4s"},
	"VDIVPS vvv":    {0x6e20fc00, "fdiv v%d.4s, v%d.4s, v%d.4s"},
	"VSQRTPS vv":    {0x6ea1f800, "fsqrt v%d.4s, v%d.4s"},
	"VCVTPS2DQ vv":  {0x4e21a800, "fcvtns v%d.4s, v%d.4s"},
	"VCVTDQ2PS vv":  {0x4e21d800, "scvtf v%d.4s, v%d.4s"},
	"FCMGE vvv":     {0x6e20e400, "fcmge v%d.4s, v%d.4s, v%d.4s"},
	"BIC vvv":       {0x4e601c00, "bic v%d.16b, v%d.16b, v%d.16b"},
	"FMLA elem vvv": {0x4f801000, "fmla v%d.4s, v%d.4s, v%d.s[0]"},

	// These give NaN if either operand is NaN, where AVX gives the first operand.
	"VMAXPS vvv": {0x4e20f400, "fmax v%d.4s, v%d.4s, v%d.4s"},
	"VMINPS vvv": {0x4ea0f400, "fmin v%d.4s, v%d.4s, v%d.4s"},
}

// word returns the instruction as data, with its syntax as a comment.
func (e encoding) word(operands []Op) string {
	fields := []int{0, 5, 16} // where Rd, Rn and Rm start
	var numbers []any
	for i := range operands {
		n := number(operands[len(operands)-1-i])
		e.bits |= n << fields[i]
		numbers = append(numbers, n)
	}
	return fmt.Sprintf("WORD $%#08x // %s", e.bits, fmt.Sprintf(e.syntax, numbers...))
}
