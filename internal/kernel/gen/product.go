package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	panelWidth = 64 // as in package kernel
	panelBytes = panelWidth * floatBytes
	stripWidth = 8 // as in package kernel

	// A tile of the result fills three quarters of the registers: six rows of
	// four vectors with AVX-512 or NEON, or of two with AVX2.
	tileRows = 6

	multiplySignature = "(dst []float32, dstStride int, addend []float32, addendStride int, " +
		"a []float32, aStride, aStep, rows int, panel []float32)"
)

// A multiplyAdd emits sum += x·y. Its registers are physical ones because
// bfloat16 instructions are encoded here, before avo has allocated any.
type multiplyAdd func(x, y, sum reg.VecPhysical)

func (s isa) fusedMultiplyAdd(x, y, sum reg.VecPhysical) {
	if s == neon {
		fmlaByFirst(x, y, sum)
	} else {
		VFMADD231PS(x, y, sum)
	}
}

// loadFactor reads one value as the x of a multiplyAdd.
func (s isa) loadFactor(place Mem, x reg.VecPhysical) {
	if s == neon {
		VMOVSS(place, x)
	} else {
		VBROADCASTSS(place, x)
	}
}

func (s isa) physical(number int) reg.VecPhysical {
	size := map[isa]reg.Spec{avx512: reg.S512, avx2: reg.S256, neon: reg.S128}[s]
	return reg.Vector.Lookup(reg.Index(number), size).(reg.VecPhysical)
}

func (s isa) tileVectors() int { return s.registers * 3 / 4 / tileRows }

// strided addresses up to eight rows from one pointer.
type strided struct{ one, three, five, seven reg.Register }

func newStrided(stride reg.Register, rows int) (s strided) {
	s.one = stride
	if rows > 3 {
		s.three = address(Mem{Base: stride, Index: stride, Scale: 2})
	}
	if rows > 5 {
		s.five = address(Mem{Base: stride, Index: stride, Scale: 4})
	}
	if rows > 7 {
		s.seven = address(Mem{Base: s.three, Index: stride, Scale: 4})
	}
	return s
}

func (s strided) row(first reg.Register, i int) Mem {
	m := Mem{Base: first}
	m.Index = []reg.Register{nil, s.one, s.one, s.three, s.one, s.five, s.three, s.seven}[i]
	m.Scale = []uint8{0, 1, 2, 1, 4, 1, 2, 1}[i]
	return m
}

// multiply covers the rows with whole tiles and then with one shorter tile.
func multiply(s isa, add multiplyAdd) {
	row, left := GP64(), Load(Param("rows"), GP64())
	XORQ(row, row)
	for rows := tileRows; rows > 0; rows-- {
		countDown(left, rows, func() {
			column, loop := GP64(), newLabel("columns")
			XORQ(column, column)
			Label(loop)
			tile{s, rows, row, column}.emit(add)
			ADDQ(U32(s.tileVectors()*s.bytes()), column)
			CMPQ(column, U32(panelBytes))
			JLT(LabelRef(loop))
			ADDQ(U32(rows), row)
		})
	}
}

// A tile is the part of the result that is summed in registers.
type tile struct {
	isa
	rows        int
	row, column reg.Register // its corner; the column is in bytes
}

func (t tile) sum(i, j int) reg.VecPhysical { return t.physical(i*t.tileVectors() + j) }
func (t tile) spare(i int) reg.VecPhysical  { return t.sum(tileRows, i) }

// firstRow returns the address of the tile's first row in a matrix parameter,
// and the bytes from one row to the next.
func (t tile) firstRow(matrix string) (first, step reg.Register) {
	step = stride(matrix + "Stride")
	first = clone(step)
	IMULQ(t.row, first)
	ADDQ(base(matrix), first)
	return first, step
}

// visit calls body with each sum and its place in a matrix parameter.
func (t tile) visit(matrix string, body func(sum reg.VecPhysical, place Mem)) {
	at, step := t.firstRow(matrix)
	ADDQ(t.column, at)
	for i := range t.rows {
		for j := range t.tileVectors() {
			body(t.sum(i, j), Mem{Base: at, Disp: j * t.bytes()})
		}
		ADDQ(step, at)
	}
}

func (t tile) emit(add multiplyAdd) {
	t.visit("dst", func(sum reg.VecPhysical, place Mem) {
		VXORPS(sum, sum, sum)
		if place.Disp%lineBytes == 0 {
			PREFETCHT0(place)
		}
	})
	t.accumulate(add)
	t.visit("addend", func(sum reg.VecPhysical, place Mem) { VADDPS(t.source(place), sum, sum) })
	t.visit("dst", func(sum reg.VecPhysical, place Mem) { VMOVUPS(sum, place) })
}

// source returns place as an operand. NEON's arithmetic cannot read memory.
func (t tile) source(place Mem) Op {
	if t.isa != neon {
		return place
	}
	VMOVUPS(place, t.spare(0))
	return t.spare(0)
}

// accumulate adds one outer product for each row of the panel.
func (t tile) accumulate(add multiplyAdd) {
	a, aStride := t.firstRow("a")
	aRows, aStep := newStrided(aStride, t.rows), stride("aStep")
	// A transposed left factor is read with a stride that the processor does not
	// follow, so ask for the line that holds its rows 32 further on.
	ahead := clone(aStride)
	SHLQ(U8(5), ahead)
	panel, left := base("panel"), length("panel")
	ADDQ(t.column, panel)
	countDown(left, panelWidth, func() {
		for j := range t.tileVectors() {
			VMOVUPS(Mem{Base: panel, Disp: j * t.bytes()}, t.spare(j))
		}
		for i := range t.rows {
			factor := t.spare(t.tileVectors() + i%2)
			t.loadFactor(aRows.row(a, i), factor)
			for j := range t.tileVectors() {
				add(factor, t.spare(j), t.sum(i, j))
			}
		}
		PREFETCHT1(Mem{Base: a, Index: ahead, Scale: 1})
		ADDQ(aStep, a)
		ADDQ(U32(panelBytes), panel)
	})
}

func copyPanel(s isa) {
	panel, src, step := base("panel"), base("src"), stride("stride")
	countDown(length("panel"), panelWidth, func() {
		for offset := 0; offset < panelBytes; offset += s.bytes() {
			VMOVUPS(s.apply(VMOVUPS, Mem{Base: src, Disp: offset}), Mem{Base: panel, Disp: offset})
		}
		ADDQ(step, src)
		ADDQ(U32(panelBytes), panel)
	})
}

// transposeStrip turns eight rows by four columns at a time. Loads set its
// pace, so wider vectors would gain nothing.
func transposeStrip(s isa) {
	if s == avx512 {
		s = avx2
	}
	panel, src := base("panel"), base("src")
	rows := newStrided(stride("stride"), stripWidth)
	load := func(row int) vector {
		if s == neon {
			return s.apply(VMOVUPS, rows.row(src, row))
		}
		// With rows i and i+4 side by side, each half is a 4×4 transposition.
		v := s.vector()
		VBROADCASTF128(rows.row(src, row), v)
		VINSERTF128(U8(1), rows.row(src, row+4), v, v)
		return v
	}
	countDown(Load(Param("depth"), GP64()), 4, func() {
		for row := 0; row < stripWidth; row += s.lanes {
			v := [...]vector{load(row), load(row + 1), load(row + 2), load(row + 3)}
			for i, interleave := range []instruction{VUNPCKLPS, VUNPCKHPS} {
				upper, lower := s.apply(interleave, v[1], v[0]), s.apply(interleave, v[3], v[2])
				place := Mem{Base: panel, Disp: 2*i*panelBytes + row*floatBytes}
				VMOVUPS(s.apply(VUNPCKLPD, lower, upper), place)
				VMOVUPS(s.apply(VUNPCKHPD, lower, upper), place.Offset(panelBytes))
			}
		}
		ADDQ(U32(4*floatBytes), src)
		ADDQ(U32(4*panelBytes), panel)
	})
}
