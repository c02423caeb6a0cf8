package kernel

import "github.com/fedpriv/fedpriv/matrix"

// A product reads its right factor in panels: copies of panelWidth columns,
// with one row straight after another, that stay in a core's cache while the
// left factor streams past. The left factor is read where it lies.
const (
	panelWidth = 64
	panelDepth = 768 // the most rows of a panel: 192 KB

	// transposeStrip fills stripWidth columns of a panel, stripStep rows at a time.
	stripWidth = 8
	stripStep  = 4
)

// A view reads a matrix or its transpose: element (i, j) is
// data[i*stride+j*step].
type view struct {
	data         []float32
	rows, cols   int
	stride, step int
}

func viewOf(m matrix.Matrix) view {
	mustFit(m.Rows >= 0 && m.Cols >= 0 && len(m.Data) >= m.Rows*m.Cols)
	return view{m.Data, m.Rows, m.Cols, m.Cols, 1}
}

func (v view) transposed() view { return view{v.data, v.cols, v.rows, v.step, v.stride} }

// from returns the data from element (i, j) on.
func (v view) from(i, j int) []float32 { return v.data[i*v.stride+j*v.step:] }

// pack fills panel with the part of v whose corner is (row, col), and with
// zeros past v's last column.
func (v view) pack(panel []float32, row, col int) {
	src, depth, width := v.from(row, col), len(panel)/panelWidth, min(panelWidth, v.cols-col)
	if width < panelWidth {
		clear(panel)
	}
	switch {
	case v.step != 1:
		transpose(panel, src, v.step, depth, width)
	case width == panelWidth:
		copyPanel(panel, src, v.stride)
	default:
		copyRows(panel, panelWidth, src, v.stride, depth, width)
	}
}

func copyPanelGo(panel, src []float32, stride int) {
	copyRows(panel, panelWidth, src, stride, len(panel)/panelWidth, panelWidth)
}

func copyRows(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride:][:cols], src[i*srcStride:])
	}
}

// transpose makes the first width rows of src the columns of panel.
func transpose(panel, src []float32, stride, depth, width int) {
	for lo, hi := range runs(width, stripWidth) {
		done := 0
		if hi-lo == stripWidth {
			done = depth - depth%stripStep
			transposeStrip(panel[lo:], src[lo*stride:], stride, done)
		}
		if done < depth {
			transposeGo(panel[done*panelWidth+lo:], src[lo*stride+done:], stride, depth-done, hi-lo)
		}
	}
}

func transposeStripGo(panel, src []float32, stride, depth int) {
	transposeGo(panel, src, stride, depth, stripWidth)
}

func transposeGo(panel, src []float32, stride, depth, width int) {
	for j := range width {
		for k, v := range src[j*stride:][:depth] {
			panel[k*panelWidth+j] = v
		}
	}
}

// multiplyGo sets rows × panelWidth values of dst to a·panel + addend, where
// element (i, k) of a is a[i*aStride+k*aStep]. The addend may be dst.
func multiplyGo(dst []float32, dstStride int, addend []float32, addendStride int,
	a []float32, aStride, aStep, rows int, panel []float32,
) {
	for i := range rows {
		for j := 0; j < panelWidth; j += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32 // An array would not stay in registers.
			for at, k := j, i*aStride; at < len(panel); at, k = at+panelWidth, k+aStep {
				v, b := a[k], panel[at:at+8:at+8]
				s0, s1, s2, s3 = s0+v*b[0], s1+v*b[1], s2+v*b[2], s3+v*b[3]
				s4, s5, s6, s7 = s4+v*b[4], s5+v*b[5], s6+v*b[6], s7+v*b[7]
			}
			for c, sum := range [...]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
				dst[i*dstStride+j+c] = sum + addend[i*addendStride+j+c]
			}
		}
	}
}
