package dp

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// A grid has between so many points from 0 to a step's largest loss,
	minStepPoints, maxStepPoints = 1 << 10, 1 << 17
	// and at least so many to each step's spread, whose square then grows by
	// about 0.2% at most,
	pointsPerSpread = 10
	// unless the total loss would need more points than this.
	maxPoints = 1 << 21
)

// A sum is a total of independent losses on one grid.
type sum []addend

type addend struct {
	losses
	times int
}

// compose returns a distribution whose δ(ε) is everywhere at least that of the
// runs' total loss, and cuts off three tails of mass tail to do so.
//
// A transform's round-off is relative to the largest mass, and would drown a
// small δ. So the masses are tilted by exp(λ·loss), which commutes with adding
// losses and moves the peak to the losses that decide the answer. The λ used is
// the one that minimises aim, a bound on the answer from log E[exp(λ·loss)].
func compose(runs []run, underP bool, tail float64, aim func(lambda, moment float64) float64) losses {
	steps, reach := 0.0, 0.0
	for _, r := range runs {
		steps += float64(r.times)
	}
	for _, r := range runs {
		lo, hi := r.lossRange(tail/steps, underP)
		reach = max(reach, -lo, hi)
	}
	onGrid := func(spacing float64) (s sum) {
		for _, r := range runs {
			s = append(s, addend{discretise(r.step, underP, spacing, tail/steps), r.times})
		}
		return s
	}

	// A coarse grid overstates the spread, so refining may take a few rounds.
	s := onGrid(powerOfTwoBelow(reach / minStepPoints))
	for {
		finer := powerOfTwoBelow(max(s.leastSpread()/pointsPerSpread, 2*reach/maxStepPoints))
		if finer >= s.spacing() {
			break
		}
		s = onGrid(finer)
	}
	for {
		lambda, _ := s.search(func(lambda float64) float64 { return aim(lambda, s.moment(lambda)) }, 4)
		first, last := s.window(lambda, tail)
		if points := last - first + 1; points > maxPoints {
			s = onGrid(2 * powerOfTwoBelow(s.spacing()*float64(points)/maxPoints))
			continue
		}
		total := s.convolve(lambda, first, int(last-first+1))
		total.infinite += 2 * tail // both sides of the window
		return total
	}
}

// powerOfTwoBelow gives spacings whose multiples are exact.
func powerOfTwoBelow(x float64) float64 { return math.Ldexp(1, math.Ilogb(x)) }

func (s sum) spacing() float64 { return s[0].spacing }

func (s sum) leastSpread() float64 {
	least := math.Inf(1)
	for _, a := range s {
		least = min(least, a.spread())
	}
	return least
}

func (s sum) moment(lambda float64) (total float64) {
	for _, a := range s {
		total += float64(a.times) * a.moment(lambda)
	}
	return total
}

// search minimises f over the λ that tilt by at most steepest from one grid
// point to the next. Any λ gives a valid bound, so a rough search will do.
func (s sum) search(f func(lambda float64) float64, steepest float64) (lambda, least float64) {
	return minimise(f, 0.01/maxPoints/s.spacing(), steepest/s.spacing(), 0.05)
}

// window returns grid points beyond each of which the sum has a mass of at most
// tail, by Chernoff's bound.
func (s sum) window(lambda, tail float64) (first, last int64) {
	edge := func(tilt, side, mass float64) float64 {
		base := 0.0
		if tilt != 0 {
			base = s.moment(tilt)
		}
		_, distance := s.search(func(t float64) float64 {
			return (s.moment(tilt+side*t) - base - math.Log(mass)) / t
		}, 100)
		return side * distance / s.spacing()
	}
	// Tilted mass past the end wraps around. That only adds to δ, but too much
	// of it would loosen the bound.
	const wrapped = 1e-7
	lo, hi := edge(0, -1, tail), max(edge(0, 1, tail), edge(lambda, 1, wrapped))

	for _, a := range s {
		first += int64(a.times) * a.first
		last += int64(a.times) * (a.first + int64(len(a.logMass)-1))
	}
	return max(first, int64(math.Floor(lo))), min(last, int64(math.Ceil(hi)))
}

// convolve bounds the sum's mass from above at each of so many points from first on.
func (s sum) convolve(lambda float64, first int64, points int) losses {
	levels := bits.Len(uint(points))
	size := 1 << levels
	slot := func(point int64) int64 { return point & int64(size-1) }
	fft := fourier.NewFFT(size)
	// Each level of the transform errs by a few roundings of its inputs' total
	// size, which is 1 (Higham 2002, section 24.1).
	fftError := 4 * roundoff * float64(levels+1)

	// The product of the spectra is held as its log. ceiling is the log of the
	// largest size that it may truly have, and doubt its error relative to that.
	product := make([]complex128, size/2+1)
	ceiling, doubt := make([]float64, len(product)), make([]float64, len(product))
	masses, spectrum := make([]float64, size), make([]complex128, len(product))
	total := losses{spacing: s.spacing(), first: first, logMass: make([]float64, points)}
	logScale := 0.0
	for _, a := range s {
		times, moment := float64(a.times), a.moment(lambda)
		logScale += times * (moment + 4*roundoff*(1+math.Abs(moment)))
		total.infinite += times * a.infinite
		clear(masses)
		for i, m := range a.logMass {
			masses[slot(a.first+int64(i))] += math.Exp(m + lambda*a.at(i) - moment)
		}
		for k, c := range fft.Coefficients(spectrum, masses) {
			r, angle := cmplx.Polar(c)
			product[k] += complex(times*math.Log(r), times*angle)
			ceiling[k] += times * math.Log(r+fftError)
			doubt[k] += times * fftError / (r + fftError)
		}
	}
	slack := 0.0
	for k := range product {
		spectrum[k] = cmplx.Exp(product[k])
		slack += 2 * math.Exp(ceiling[k]) * (doubt[k] + fftError) // with its conjugate's
	}
	fft.Sequence(masses, spectrum)

	for i := range total.logMass {
		tilted := (max(masses[slot(first+int64(i))], 0) + slack) / float64(size)
		total.logMass[i] = min(math.Log(tilted)+logScale-lambda*total.at(i), 0)
	}
	return total
}
