package main

import (
	"fmt"
	"log"
	"math/bits"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo knows only amd64. So a NEON kernel is built as if for AVX with four lanes,
// avo allocates its registers, and each instruction is then respelled for arm64
// by the tables in neon.go. Registers keep their numbers: R0 to R15, V0 to V31.

// moveToARM64 takes the NEON kernels out of avo's file and writes them itself.
func moveToARM64(file *ir.File) error {
	var stubs strings.Builder
	var t translator
	t.source.WriteString("#include \"textflag.h\"\n")
	file.Sections = slices.DeleteFunc(file.Sections, func(section ir.Section) bool {
		f, ok := section.(*ir.Function)
		if !ok || !strings.HasSuffix(f.Name, neon.name) {
			return false
		}
		fmt.Fprintf(&stubs, "\n//go:noescape\n%s\n", f.Stub())
		t.function(f)
		return true
	})
	t.data()
	writeGo("../asm_arm64.go", "!purego", stubs.String())
	write("../asm_arm64.s", []byte(header("!purego")+t.source.String()))
	return nil
}

// scratch are the registers that neither avo nor Go's toolchain uses.
var scratch = []string{"R19", "R20", "R21", "R22", "R23", "R24", "R25"}

type translator struct {
	source    strings.Builder
	addresses []Mem // what the first few scratch registers point to
}

func (t *translator) line(format string, arguments ...any) {
	fmt.Fprintf(&t.source, "\t"+format+"\n", arguments...)
}

func (t *translator) function(f *ir.Function) {
	fmt.Fprintf(&t.source, "\n// %s\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", f.Stub(), f.Name, f.ArgumentBytes())
	t.addresses = nil
	for _, node := range f.Nodes {
		switch node := node.(type) {
		case ir.Label:
			fmt.Fprintf(&t.source, "\n%s:\n", node)
			t.addresses = nil
		case *ir.Instruction:
			t.instruction(node)
			if slices.ContainsFunc(node.Outputs, IsR64) {
				t.addresses = nil
			}
		}
	}
}

func (t *translator) instruction(in *ir.Instruction) {
	form := in.Opcode + " "
	var operands []any
	for _, op := range in.Operands {
		kind, text := t.operand(in.Opcode, op)
		form, operands = form+kind, append(operands, text)
	}
	if spelling, ok := spellings[form]; ok {
		t.line(spelling, operands...)
	} else if e, ok := encodings[form]; ok {
		t.line("%s", e.word(in.Operands))
	} else {
		log.Fatalf("no arm64 for %q: add it to neon.go", form)
	}
}

func (t *translator) operand(opcode string, op Op) (kind, text string) {
	switch op := op.(type) {
	case Constant:
		return "c", fmt.Sprintf("$%d", op)
	case LabelRef:
		return "l", op.Asm()
	case Mem:
		return "m", t.memory(opcode, op)
	}
	if IsR64(op) {
		return "r", general(op)
	}
	return "v", fmt.Sprint(number(op))
}

// memory spells an address. arm64 adds either an index or a displacement to a
// base, so the rest goes into a scratch register, which later steps reuse.
func (t *translator) memory(opcode string, m Mem) string {
	switch {
	case m.Base == reg.FramePointer:
		return m.Asm()
	case m.Base != reg.StaticBase && m.Index == nil:
		return fmt.Sprintf("%d(%s)", m.Disp, general(m.Base))
	case opcode == "VMOVSS" && m.Disp == 0 && m.Scale == 1:
		return fmt.Sprintf("(%s)(%s)", general(m.Base), general(m.Index))
	case opcode == "VMOVSS" && m.Disp == 0 && m.Scale == floatBytes:
		return fmt.Sprintf("(%s)(%s<<2)", general(m.Base), general(m.Index))
	}
	start := m.Offset(-m.Disp)
	if !slices.Contains(t.addresses, start) {
		if r := scratch[len(t.addresses)]; m.Base == reg.StaticBase {
			t.line("MOVD $%s, %s", start.Asm(), r)
		} else {
			t.line("ADD %s<<%d, %s, %s", general(m.Index), bits.TrailingZeros8(m.Scale), general(m.Base), r)
		}
		t.addresses = append(t.addresses, start)
	}
	return fmt.Sprintf("%d(%s)", m.Disp, scratch[slices.Index(t.addresses, start)])
}

func (t *translator) data() {
	t.source.WriteString("\n")
	for _, pattern := range splats {
		for offset := 0; offset < neon.bytes(); offset += 8 {
			fmt.Fprintf(&t.source, "DATA %s/8, $0x%08x%08[2]x\n", splat(pattern).Offset(offset).Asm(), pattern)
		}
	}
	fmt.Fprintf(&t.source, "GLOBL splats<>(SB), RODATA|NOPTR, $%d\n", len(splats)*neon.bytes())
}

func number(register Op) uint32  { return uint32(register.(reg.Physical).PhysicalIndex()) }
func general(register Op) string { return fmt.Sprint("R", number(register)) }
