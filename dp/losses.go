package dp

import (
	"math"
	"slices"
)

// losses is a distribution of the privacy loss on a grid.
type losses struct {
	spacing  float64
	first    int64     // logMass[i] belongs to the loss (first+i)·spacing
	logMass  []float64 // as logs, since tilting brings the far tail into play
	infinite float64   // the chance of an unbounded loss
}

func (d losses) at(i int) float64 { return float64(d.first+int64(i)) * d.spacing }

// discretise puts a step's loss on a grid: log(P/Q) under P, for removing a
// record, or else log(Q/P) under Q, for adding one.
//
// The outputs between two grid points are shared between those points so that
// both P and Q keep their mass. Merging them again is post-processing, so the
// grid's pair reveals at least as much as the step, alone or composed. This is
// "connect the dots" (Doroshenko et al. 2022).
func discretise(s step, underP bool, spacing, tail float64) losses {
	lo, hi := s.lossRange(tail, underP)
	between := s.between
	if !underP {
		lo, hi = -hi, -lo
		between = func(lo, hi float64) (float64, float64) {
			logP, loss := s.between(-hi, -lo)
			if math.IsInf(logP, -1) {
				return logP, 0
			}
			return logP - loss, -loss
		}
	}
	// A point to spare at each end keeps a loss of exactly lo or hi inside.
	d := losses{spacing: spacing, first: int64(math.Ceil(lo/spacing)) - 1, infinite: tail}
	last := int(int64(math.Floor(hi/spacing)) + 1 - d.first)
	d.logMass = slices.Repeat([]float64{math.Inf(-1)}, last+1)

	d.logMass[0], _ = between(math.Inf(-1), d.at(0))
	for i := range last {
		logMass, loss := between(d.at(i), d.at(i+1))
		if math.IsInf(logMass, -1) {
			continue
		}
		up := min(max(math.Expm1(d.at(i)-loss)/math.Expm1(-spacing), 0), 1)
		d.logMass[i] = logAdd(d.logMass[i], logMass+math.Log1p(-up))
		d.logMass[i+1] = logMass + math.Log(up)
	}
	return d
}

// moment returns log E[exp(λ·loss)] over the finite losses.
func (d losses) moment(lambda float64) float64 {
	peak := math.Inf(-1)
	for i, m := range d.logMass {
		if term := m + lambda*d.at(i); term > peak {
			peak = term
		}
	}
	sum := 0.0
	for i, m := range d.logMass {
		// A million of the terms left out would not change the sum's last bit.
		if term := m + lambda*d.at(i) - peak; term > -51 {
			sum += math.Exp(term)
		}
	}
	return peak + math.Log(sum)
}

// spread returns the loss's root mean square.
func (d losses) spread() float64 {
	sum := 0.0
	for i, m := range d.logMass {
		sum += math.Exp(m) * d.at(i) * d.at(i)
	}
	return math.Sqrt(sum)
}

// delta returns δ(ε), the mean of max(0, 1 − exp(ε − loss)).
func (d losses) delta(epsilon float64) float64 {
	delta := d.infinite
	for i := len(d.logMass) - 1; i >= 0 && d.at(i) > epsilon; i-- {
		delta -= math.Exp(d.logMass[i]) * math.Expm1(epsilon-d.at(i))
	}
	return delta
}

// epsilon inverts delta, for a δ above d.infinite.
func (d losses) epsilon(delta float64) float64 {
	// Walking down the grid, δ(ε) = spent + weight·(1 − exp(ε − at(i))) for ε
	// between point i and the next one below.
	spent, weight := d.infinite, 0.0
	keep, lose := math.Exp(-d.spacing), -math.Expm1(-d.spacing)
	for i := len(d.logMass) - 1; ; i-- {
		weight += math.Exp(d.logMass[i])
		if left := delta - spent; i == 0 || weight*lose > left {
			return d.at(i) + math.Log1p(-min(left/weight, 1))
		}
		spent += weight * lose
		weight *= keep
	}
}
