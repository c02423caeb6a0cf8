package dp

import "math"

// roundoff is the gap between 1 and the next float64.
const roundoff = 0x1p-52

// logAdd returns log(eᵃ + eᵇ).
func logAdd(a, b float64) float64 {
	a, b = max(a, b), min(a, b)
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// logSub returns log(eᵃ − eᵇ), or −∞ if that is not positive.
func logSub(a, b float64) float64 {
	if a <= b {
		return math.Inf(-1)
	}
	return a + math.Log(-math.Expm1(b-a))
}

// logPhi returns the log of the standard normal distribution function.
func logPhi(z float64) float64 {
	if z > -37 {
		return math.Log(math.Erfc(-z/math.Sqrt2) / 2)
	}
	// Erfc is about to underflow, and its asymptotic series is by now exact.
	r := 1 / (z * z)
	series := 1 - r*(1-3*r*(1-5*r*(1-7*r*(1-9*r*(1-11*r)))))
	return -z*z/2 + math.Log(series/(-z*math.Sqrt2*math.SqrtPi))
}

// logNormalMass returns the log of the standard normal's mass between a and b.
func logNormalMass(a, b float64) float64 {
	if a > 0 {
		a, b = -b, -a // the left tail is the one that keeps its precision
	}
	return logSub(logPhi(b), logPhi(a))
}

// leastThat finds, to a relative tolerance, the least x in [lo, hi] at which a
// condition starts to hold. It returns only an x at which it saw it hold, so the
// answer is safe even if the condition wavers. lo ≤ 1 ≤ hi, and lo is positive.
func leastThat(holds func(x float64) bool, lo, hi, tolerance float64) (x float64, found bool) {
	// Work outward from 1, as the extremes are the dearest to try.
	good := 1.0
	for !holds(good) {
		if good == hi {
			return 0, false
		}
		lo, good = good, min(2*good, hi)
	}
	for good > lo*(1+tolerance) {
		if x := max(good/2, math.Sqrt(lo*good)); holds(x) {
			good = x
		} else {
			lo = x
		}
	}
	return good, true
}

// minimise finds, to a relative tolerance, the minimum of a function that falls
// and then rises on [lo, hi], by golden-section search on a log scale.
func minimise(f func(x float64) float64, lo, hi, tolerance float64) (x, fx float64) {
	inward := func(from, to float64) float64 { return from * math.Pow(to/from, 2-math.Phi) }
	near, far := lo, hi
	x = inward(near, far)
	fx = f(x)
	for math.Abs(math.Log(far/near)) > tolerance {
		y := inward(x, far)
		if fy := f(y); fy < fx {
			near, x, fx = x, y, fy
		} else {
			near, far = y, near
		}
	}
	return x, fx
}
