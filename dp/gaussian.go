package dp

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

const (
	// Within these limits, scaling a float32 to the grid is exact in float64
	// and no noise can carry a float32 to infinity.
	minSigma, maxSigma = 1e-20, 1e20

	// chunkSize is how many values share one stream of random bits.
	chunkSize = 1 << 14
)

// AddGaussian adds independent N(0, σ²) noise to every value, in place and on
// all cores. The result depends on the arguments and not on the number of cores.
//
// Use a key for one call only: the same key and σ repeat the noise, which then
// cancels in the difference of the two results.
//
// σ is 0, which changes nothing, or lies between 1e-20 and 1e20. Any other σ,
// or a value that is not finite, is an error and leaves values untouched.
//
// # Floating-point safety
//
// Which floats x + noise can round to depends on x, so an ordinary sampler can
// give x away whatever σ is (Mironov 2012; Jin et al. 2022). Here x becomes
//
//	float32(g · round((x + σZ) / g))
//
// where Z is a real standard normal and g is the power of two in
// (σ/2²¹, σ/2²⁰]. That is a fixed function of x + σZ, the exact Gaussian
// mechanism, so it has that mechanism's guarantee at the same sensitivity, and
// every input shares one grid of outputs.
//
// Z is drawn by rejection and never held as a float. Float64 only decides
// whether a draw is accepted and which grid point it rounds to, and only when
// the answer is clear of its rounding error; the few draws in a million that
// are not get more random bits and 320-bit arithmetic. Two departures from the
// formula remain: |Z| stops at 16, which cuts off a mass below 2⁻¹⁸⁸, and the
// finer arithmetic errs with probability below 2⁻²⁰⁰. So, taking ChaCha8's
// output as random, n values are within total variation distance n·2⁻¹⁸⁷ of the
// formula, which adds (1 + e^ε)·n·2⁻¹⁸⁷ to a mechanism's δ.
//
// Timing is not covered: it varies with the noise and, slightly, with the values.
func AddGaussian(values []float32, sigma float64, key Secret) error {
	if sigma != 0 {
		if err := input.Range("sigma", sigma, minSigma, maxSigma); err != nil {
			return input.Errorf("%w, or to 0 for no noise", err)
		}
	}
	for i, x := range values {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return input.Errorf("value %d is %v; noise can hide only finite numbers", i, x)
		}
	}
	if sigma == 0 {
		return nil
	}
	// With σ in the stream's name, a key wrongly reused at another σ does not
	// give a multiple of the same noise, from which the values could be solved.
	sigmaLabel := strconv.FormatFloat(sigma, 'x', -1, 64)
	parallel.Chunks(len(values), chunkSize, func(lo, hi int) {
		bits := rand.NewChaCha8(key.child("gaussian", sigmaLabel, strconv.Itoa(lo)))
		addOnGrid(values[lo:hi], sigma, bits)
	})
	return nil
}

// gridStep returns the power of two in (σ/2²¹, σ/2²⁰].
func gridStep(sigma float64) float64 {
	return math.Ldexp(1, math.Ilogb(sigma)-20)
}

func addOnGrid(values []float32, sigma float64, bits rand.Source) {
	step := gridStep(sigma)
	scale := sigma / step
	for i, x := range values {
		// The whole steps are set aside, so that a large x cannot absorb the
		// noise's low bits. All of this is exact.
		steps := float64(x) / step
		whole := math.Trunc(steps)
		noise := roundedNormal(steps-whole, scale, bits)
		// The sum may round, but as a function of the exact integer alone. An
		// integer noise is never −0, so a zero does not keep the sign of x.
		values[i] = float32((whole + float64(noise)) * step)
	}
}
