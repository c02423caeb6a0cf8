package kernel

// A complex vector holds all its real parts, then all its imaginary parts.

// smallestNormal is the least float32 that has full precision.
const smallestNormal = 0x1p-126

// ComplexMul sets dst to x∘y, the element-wise product of complex vectors.
func ComplexMul(dst, x, y []float32) {
	mustFit(len(x)%2 == 0 && len(dst) == len(x) && len(x) == len(y))
	complexMul(dst, x, y)
}

func complexMulGo(dst, x, y []float32) {
	for re, im := 0, len(x)/2; im < len(x); re, im = re+1, im+1 {
		dst[re], dst[im] = x[re]*y[re]-x[im]*y[im], x[im]*y[re]+x[re]*y[im]
	}
}

// ComplexMulConj sets dst to x∘conj(y).
func ComplexMulConj(dst, x, y []float32) {
	mustFit(len(x)%2 == 0 && len(dst) == len(x) && len(x) == len(y))
	complexMulConj(dst, x, y)
}

func complexMulConjGo(dst, x, y []float32) {
	for re, im := 0, len(x)/2; im < len(x); re, im = re+1, im+1 {
		dst[re], dst[im] = x[re]*y[re]+x[im]*y[im], x[im]*y[re]-x[re]*y[im]
	}
}

// ModulusDistance returns Σ|xᵢ − yᵢ| over complex coordinates, with a relative
// error below 1e-4.
func ModulusDistance(x, y []float32) float32 {
	mustFit(len(x)%2 == 0 && len(x) == len(y))
	return modulusDistance(x, y)
}

func modulusDistanceGo(x, y []float32) (sum float32) {
	for re, im := 0, len(x)/2; im < len(x); re, im = re+1, im+1 {
		a, b := x[re]-y[re], x[im]-y[im]
		sum += sqrt(a*a + b*b)
	}
	return sum
}

// Phases sets dstᵢ to xᵢ/|xᵢ| over complex coordinates, and to 0 where |xᵢ| is 0
// or too small to square, below about 1e-19.
func Phases(dst, x []float32) {
	mustFit(len(x)%2 == 0 && len(dst) == len(x))
	phases(dst, x)
}

func phasesGo(dst, x []float32) {
	for re, im := 0, len(x)/2; im < len(x); re, im = re+1, im+1 {
		square := x[re]*x[re] + x[im]*x[im]
		inverse := 1 / sqrt(square)
		if square <= smallestNormal {
			inverse = 0
		}
		dst[re], dst[im] = x[re]*inverse, x[im]*inverse
	}
}
