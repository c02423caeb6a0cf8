package kernel

import (
	"sync"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

const (
	// A block, the work that a core takes at a time, is blockRows × panelWidth
	// values of the result.
	blockRows = 384

	// With fewer multiplications than this, waking a core costs more than it saves.
	parallelWork = 1 << 22

	// A result of at most smallResult values has too few blocks to share out,
	// so its inner dimension is cut into sections, if it is long enough.
	smallResult  = 1 << 16
	sectionDepth = 4 * panelDepth
	maxSections  = 32
)

// MatMul sets dst to a·b. In no product may dst overlap a factor. A large
// product uses every core, and any number of them may run at once.
func MatMul(dst, a, b matrix.Matrix) { matMul(dst, viewOf(a), viewOf(b)) }

// MatMulNT sets dst to a·bᵀ.
func MatMulNT(dst, a, b matrix.Matrix) { matMul(dst, viewOf(a), viewOf(b).transposed()) }

// MatMulTN sets dst to aᵀ·b.
func MatMulTN(dst, a, b matrix.Matrix) { matMul(dst, viewOf(a).transposed(), viewOf(b)) }

func matMul(dst matrix.Matrix, a, b view) {
	mustFit(dst.Rows == a.rows && a.cols == b.rows && b.cols == dst.Cols)
	p := product{dst: viewOf(dst), a: a, b: b}
	if size := dst.Rows * dst.Cols; 0 < size && size <= smallResult && a.cols >= 2*sectionDepth {
		p.runInSections()
	} else {
		p.run()
	}
}

// A product is the job dst = a·b + bias.
type product struct {
	dst, a, b view
	packed    *Packed   // stands in for b, unless nil
	bias      []float32 // may be nil
}

func (p product) run() {
	switch {
	case p.a.cols == 0:
		clear(p.dst.data[:p.dst.rows*p.dst.cols])
		copyRows(p.dst.data, p.dst.stride, p.bias, 0, p.dst.rows, len(p.bias))
	case p.dst.rows*p.panels()*panelWidth*p.a.cols < parallelWork:
		p.runOnOneCore()
	default:
		p.runOnAllCores()
	}
}

func (p product) panels() int { return ceilDiv(p.dst.cols, panelWidth) }
func (p product) blocks() int { return ceilDiv(p.dst.rows, blockRows) * p.panels() }

func (p product) runOnOneCore() {
	for i := range p.blocks() {
		p.runBlock(i)
	}
}

func (p product) runOnAllCores() { parallel.For(p.blocks(), p.runBlock) }

// runInSections adds up the products over sections of the inner dimension. The
// cuts and the order of the sum depend on the shapes alone.
func (p product) runInSections() {
	depth, size := p.a.cols, p.dst.rows*p.dst.cols
	sums := borrowMatrix(min(depth/sectionDepth, maxSections), size)
	defer matrices.Put(sums)
	parallel.For(sums.Rows, func(i int) {
		lo, hi := i*depth/sums.Rows, (i+1)*depth/sums.Rows
		section := p
		section.dst.data = sums.Row(i)
		section.a.data, section.a.cols = p.a.from(0, lo), hi-lo
		section.b.data, section.b.rows = p.b.from(lo, 0), hi-lo
		section.runOnOneCore()
	})
	copy(p.dst.data, sums.Row(0))
	for i := 1; i < sums.Rows; i++ {
		Axpy(1, sums.Row(i), p.dst.data[:size])
	}
}

func (p product) runBlock(index int) {
	row, col := index/p.panels()*blockRows, index%p.panels()*panelWidth
	rows, cols := min(blockRows, p.dst.rows-row), min(panelWidth, p.dst.cols-col)
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)

	out, outStride := p.dst.from(row, col), p.dst.stride
	if cols < panelWidth {
		out, outStride = w.narrow[:], panelWidth
	}
	// The first panel adds the bias to every row, and each later one what is there.
	addend, addendStride := w.bias[:], 0
	clear(addend)
	if p.bias != nil {
		copy(addend, p.bias[col:])
	}
	for lo, hi := range runs(p.a.cols, panelDepth) {
		a, panel := p.a.from(row, lo), w.panel[:(hi-lo)*panelWidth]
		if p.packed == nil {
			p.b.pack(panel, lo, col)
		} else {
			panel = p.packed.panel(lo, hi, col)
		}
		if p.packed != nil && p.packed.precision == BFloat16 {
			multiplyBFloat16(out, outStride, addend, addendStride, a, p.a.stride, p.a.step, rows, panel)
		} else {
			multiply(out, outStride, addend, addendStride, a, p.a.stride, p.a.step, rows, panel)
		}
		addend, addendStride = out, outStride
	}
	if cols < panelWidth {
		copyRows(p.dst.from(row, col), p.dst.stride, out, outStride, rows, cols)
	}
}

// A workspace is the scratch memory of one block. An allocation this large
// starts on a page, so each of its rows starts on a cache line.
type workspace struct {
	panel  [panelDepth * panelWidth]float32
	narrow [blockRows * panelWidth]float32 // the block, if dst has no room for all its columns
	bias   [panelWidth]float32
}

var (
	workspaces = sync.Pool{New: func() any { return new(workspace) }}
	matrices   = sync.Pool{New: func() any { return new(matrix.Matrix) }}
)

// borrowMatrix returns a matrix of unspecified values, to be put back in matrices.
func borrowMatrix(rows, cols int) *matrix.Matrix {
	m := matrices.Get().(*matrix.Matrix)
	m.Resize(rows, cols)
	return m
}

func ceilDiv(n, size int) int { return (n + size - 1) / size }
