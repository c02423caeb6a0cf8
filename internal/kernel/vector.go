package kernel

// Dot returns x·y.
func Dot(x, y []float32) (sum float32) {
	mustFit(len(x) == len(y))
	for lo, hi := range runs(len(x), maxRun) {
		sum += dot(x[lo:hi], y[lo:hi])
	}
	return sum
}

func dotGo(x, y []float32) float32 {
	var a, b, c, d float32 // Separate sums do not wait for each other.
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		a += x[0] * y[0]
		b += x[1] * y[1]
		c += x[2] * y[2]
		d += x[3] * y[3]
	}
	for i, v := range x {
		a += v * y[i]
	}
	return (a + b) + (c + d)
}

// Dots sets out[i] to the dot product of x and row rows[i] of table, whose rows
// are as long as x. Equal rows get equal results wherever they stand.
func Dots(out, x, table []float32, rows []int32) {
	mustFit(len(out) == len(rows))
	for _, row := range rows {
		mustFit(row >= 0 && (int(row)+1)*len(x) <= len(table))
	}
	const rowsPerRun = 256
	for lo, hi := range runs(len(rows), rowsPerRun) {
		dots(out[lo:hi], x, table, rows[lo:hi])
	}
}

func dotsGo(out, x, table []float32, rows []int32) {
	for i, row := range rows {
		out[i] = dotGo(x, table[int(row)*len(x):][:len(x)])
	}
}

// Axpy adds a·x to y.
func Axpy(a float32, x, y []float32) {
	mustFit(len(x) == len(y))
	for lo, hi := range runs(len(x), maxRun) {
		axpy(a, x[lo:hi], y[lo:hi])
	}
}

func axpyGo(a float32, x, y []float32) {
	for i, v := range x {
		y[i] += a * v
	}
}

// Scale multiplies x by a.
func Scale(a float32, x []float32) {
	for lo, hi := range runs(len(x), maxRun) {
		scale(a, x[lo:hi])
	}
}

func scaleGo(a float32, x []float32) {
	for i := range x {
		x[i] *= a
	}
}

// Combine sets dst to a·x + b·y and returns ‖dst‖².
func Combine(dst []float32, a float32, x []float32, b float32, y []float32) (square float32) {
	mustFit(len(dst) == len(x) && len(x) == len(y))
	for lo, hi := range runs(len(x), maxRun) {
		square += combine(dst[lo:hi], a, x[lo:hi], b, y[lo:hi])
	}
	return square
}

func combineGo(dst []float32, a float32, x []float32, b float32, y []float32) float32 {
	for i, v := range x {
		dst[i] = a*v + b*y[i]
	}
	return dotGo(dst, dst)
}

// Normalize scales x to unit length. A zero vector stays zero.
func Normalize(x []float32) {
	if square := Dot(x, x); square > 0 {
		Scale(1/sqrt(square), x)
	}
}

// Mul sets dst to the element-wise product of x and y.
func Mul(dst, x, y []float32) {
	mustFit(len(dst) == len(x) && len(x) == len(y))
	for lo, hi := range runs(len(x), maxRun) {
		mul(dst[lo:hi], x[lo:hi], y[lo:hi])
	}
}

func mulGo(dst, x, y []float32) {
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

// Prefetch starts to bring x, a row that is needed soon, into the cache.
func Prefetch(x []float32) { prefetch(x) }

func prefetchGo([]float32) {}
