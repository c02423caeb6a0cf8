package kernel

import (
	"golang.org/x/sys/cpu"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// Precision is the number format that packed weights are multiplied in.
type Precision int

const (
	// Float32 leaves weights and inputs as they are.
	Float32 Precision = iota
	// BFloat16 rounds weights and inputs to 8 significant bits. Sums stay float32.
	BFloat16
)

// HasBFloat16 reports whether [Pack] honours [BFloat16]. If not, it uses [Float32].
func HasBFloat16() bool { return level == avx512 && cpu.X86.HasAVX512BF16 }

// Packed is a frozen weight matrix, laid out once for many products. It is safe
// for concurrent use.
type Packed struct {
	inputs, outputs int
	precision       Precision
	panels          matrix.Matrix // a row for each panelWidth outputs
}

// Pack copies weights, which has a row for each output, as PyTorch stores it.
func Pack(weights matrix.Matrix, precision Precision) *Packed {
	if !HasBFloat16() {
		precision = Float32
	}
	depth := weights.Cols
	if precision == BFloat16 {
		depth = ceilDiv(depth, 2)
	}
	panels := matrix.New(ceilDiv(weights.Rows, panelWidth), depth*panelWidth)
	p := &Packed{weights.Cols, weights.Rows, precision, panels}
	parallel.Chunks(weights.Rows, panelWidth, func(first, end int) {
		rows := weights.Slice(first, end)
		if precision == BFloat16 {
			pairs := borrowPairs(rows)
			defer matrices.Put(pairs)
			rows = *pairs
		}
		for lo, hi := range runs(depth, panelDepth) {
			viewOf(rows).transposed().pack(p.panel(lo, hi, first), lo, 0)
		}
	})
	return p
}

// panel returns rows [lo, hi) of the panel that starts at output col.
func (p *Packed) panel(lo, hi, col int) []float32 {
	return p.panels.Row(col / panelWidth)[lo*panelWidth : hi*panelWidth]
}

// Apply sets dst, which must not overlap x, to x·weightsᵀ + bias. The bias may
// be nil. A row's result does not depend on which other rows x has.
func (p *Packed) Apply(dst, x matrix.Matrix, bias []float32) {
	mustFit(dst.Rows == x.Rows && x.Cols == p.inputs && dst.Cols == p.outputs)
	mustFit(bias == nil || len(bias) == p.outputs)
	if p.precision == BFloat16 {
		pairs := borrowPairs(x)
		defer matrices.Put(pairs)
		x = *pairs
	}
	product{dst: viewOf(dst), a: viewOf(x), packed: p, bias: bias}.run()
}

// borrowPairs rounds m to bfloat16 and stores two neighbours in the bits of
// each float32. Packing and multiplying then treat a pair as one value.
func borrowPairs(m matrix.Matrix) *matrix.Matrix {
	pairs := borrowMatrix(m.Rows, ceilDiv(m.Cols, 2))
	for i := range m.Rows {
		row := pairs.Row(i)
		clear(row[m.Cols/2:]) // An odd value out is paired with 0.
		roundToBFloat16(row, m.Row(i))
	}
	return pairs
}
