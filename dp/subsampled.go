package dp

import "math"

// sampledGaussian is the step with Q = N(0, σ²) and P = (1−q)·Q + q·N(1, σ²), the
// worst case of a Poisson-subsampled Gaussian (Zhu, Dong and Wang 2022).
type sampledGaussian struct{ sigma, q float64 }

func (sampledGaussian) pureEpsilon() float64 { return math.Inf(1) }

// sampled returns log(1 − q + q·eˡ): what sampling leaves of the loss l.
func (g sampledGaussian) sampled(l float64) float64 {
	if math.Abs(l) < 1 {
		return math.Log1p(g.q * math.Expm1(l))
	}
	return logAdd(math.Log1p(-g.q), math.Log(g.q)+l)
}

// lossAt returns the privacy loss of the output x. It rises with x.
func (g sampledGaussian) lossAt(x float64) float64 {
	return g.sampled((x - 0.5) / (g.sigma * g.sigma))
}

// outputAt inverts lossAt, giving −∞ below the least loss.
func (g sampledGaussian) outputAt(loss float64) float64 {
	var unsampled float64
	if math.Abs(loss) < 1 {
		unsampled = math.Log1p(max(math.Expm1(loss)/g.q, -1))
	} else {
		unsampled = logSub(loss, math.Log1p(-g.q)) - math.Log(g.q)
	}
	return 0.5 + g.sigma*g.sigma*unsampled
}

func (g sampledGaussian) lossRange(tail float64, underP bool) (lo, hi float64) {
	// A normal's mass beyond z deviations is below exp(−z²/2)/2.
	reach := func(mass float64) float64 { return g.sigma * math.Sqrt(-2*math.Log(min(mass, 1))) }
	top := reach(tail)
	if underP {
		top = max(top, 1+reach(tail/g.q))
	}
	return g.lossAt(-reach(tail)), g.lossAt(top)
}

func (g sampledGaussian) between(lo, hi float64) (logP, loss float64) {
	a, b := g.outputAt(lo), g.outputAt(hi)
	logQ := logNormalMass(a/g.sigma, b/g.sigma)
	loss = g.sampled(logNormalMass((a-1)/g.sigma, (b-1)/g.sigma) - logQ)
	if math.IsInf(logQ, -1) {
		return logQ, loss
	}
	return logQ + loss, loss
}

// renyi sums the series of Mironov, Talwar and Zhang (2019, section 3.3), who
// also show that P against Q is the larger of the two divergences.
func (g sampledGaussian) renyi(order float64) float64 {
	variance := g.sigma * g.sigma
	unsampled := order / (2 * variance)
	if g.q == 1 {
		return unsampled
	}
	// (P/Q)^order has one binomial series on each side of the output at which
	// P's two parts are equal.
	logIn, logOut := math.Log(g.q), math.Log1p(-g.q)
	equal := 0.5 + variance*(logOut-logIn)
	part := func(power, side float64) float64 {
		return power*logIn + (order-power)*logOut + power*(power-1)/(2*variance) + logPhi(side*(equal-power)/g.sigma)
	}
	moment, logBinomial, positive := math.Inf(-1), 0.0, true
	for k := 0.0; ; k++ {
		term := logBinomial + logAdd(part(k, 1), part(order-k, -1))
		if !positive {
			moment = logSub(moment, term)
		} else {
			moment = logAdd(moment, term)
			// From here the terms alternate and shrink, so the rest is negative.
			if k >= order && (k == order || term < moment-36 || k > order+1000) {
				slack := 4 * roundoff * (k + 1) * (1 + moment)
				return min((moment+slack)/(order-1), unsampled)
			}
		}
		logBinomial += math.Log(math.Abs(order-k) / (k + 1))
		positive = positive == (k < order)
	}
}
