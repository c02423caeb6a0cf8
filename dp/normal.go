package dp

import (
	"math"
	"math/big"
	"math/rand/v2"
)

// A half-normal variable is the abscissa of a uniform point under the curve
// exp(−z²/2). The curve is covered by upright strips of equal area, so a
// uniform point of a uniform strip, kept if it lies under the curve, is one.

const (
	tailCut    = 16   // the strips cover [0, tailCut)
	stripCount = 1024 // a power of two, so that masking picks one uniformly
	perArea    = 812  // a strip's area is 1/perArea, for which 1024 reach tailCut

	// Float64 is trusted only this far from a decision's boundary. With the
	// unread bits of the point counted, it errs by under 2⁻⁴⁷ in z, and so by
	// under 2⁻⁴⁰ in the curve's height and 2⁻²⁵ in mean + scale·z.
	margin = 0x1p-20

	fineWords     = 3   // random words added to each coordinate of a close call
	finePrecision = 320 // bits in the arithmetic that settles it
)

// A strip spans [left, left+width). Its height is by definition its area over
// its width, so errors in building the table cannot bias the result, provided
// that the strips abut and that each is as high as the curve.
type strip struct {
	left, width float64
	surelyUnder float64 // the curve stays above this share of the height
}

// curve returns the curve's height at z as a share of the strip's.
func (s strip) curve(z float64) float64 {
	return perArea * s.width * math.Exp(-z*z/2)
}

// The strips left over after tailCut have no width, and reject every point.
var strips = func() (table [stripCount]strip) {
	left := 0.0
	for i := range table {
		widest := (1 - margin) * math.Exp(left*left/2) / perArea
		// Multiples of 2⁻⁴⁰ add exactly, which leaves no gap between strips.
		s := strip{left: left, width: min(math.Floor(widest*0x1p40)*0x1p-40, tailCut-left)}
		left += s.width
		s.surelyUnder = s.curve(left) - margin
		table[i] = s
	}
	return table
}()

// A point lies in a strip at the shares u of its width and v of its height.
// They are uniform reals in [0, 1), of which the first 53 bits have been drawn.
type point struct {
	*strip
	u, v float64
	sign float64
}

func drawPoint(bits rand.Source) point {
	a, b := bits.Uint64(), bits.Uint64()
	return point{
		strip: &strips[a%stripCount],
		u:     float64(a>>11) * 0x1p-53,
		v:     float64(b>>11) * 0x1p-53,
		sign:  1 - 2*float64(b&1),
	}
}

// roundedNormal returns the integer nearest to mean + scale·Z, for a standard
// normal Z, |mean| < 1 and 2²⁰ ≤ scale < 2²¹.
func roundedNormal(mean, scale float64, bits rand.Source) int64 {
	for {
		p := drawPoint(bits)
		nearest, accepted, settled := p.decide(mean, scale)
		if !settled {
			nearest, accepted = p.decideFinely(mean, scale, bits)
		}
		if accepted {
			return nearest
		}
	}
}

// decide is a shortcut for decideFinely. When it reports settled, its answer is
// the one that decideFinely would give for any further bits.
func (p point) decide(mean, scale float64) (nearest int64, accepted, settled bool) {
	z := p.left + p.u*p.width
	if p.v >= p.surelyUnder {
		if gap := p.v - p.curve(z); gap > -margin {
			return 0, false, gap > margin
		}
	}
	noisy := mean + p.sign*scale*z
	rounded := math.RoundToEven(noisy)
	return int64(rounded), true, math.Abs(noisy-rounded) < 0.5-margin
}

// decideFinely reports whether the point is under the curve and, if so, the
// integer nearest to mean ± scale·z. With u and v known to 245 bits, it differs
// from real arithmetic only if v is within 2⁻²³⁰ of the curve or the sum within
// 2⁻²¹⁵ of a half-integer.
func (p point) decideFinely(mean, scale float64, bits rand.Source) (nearest int64, accepted bool) {
	z, v := extend(p.u, bits), extend(p.v, bits)
	z.Mul(z, fine(p.width)).Add(z, fine(p.left))

	// This is v ≥ p.curve(z), multiplied through by exp(z²/2).
	exponent := fine(0.5)
	exponent.Mul(exponent, z).Mul(exponent, z)
	if v.Mul(v, fineExp(exponent)).Cmp(fine(perArea*p.width)) >= 0 {
		return 0, false
	}

	noisy := fine(p.sign * scale)
	noisy.Mul(noisy, z).Add(noisy, fine(mean))
	nearest, _ = noisy.Add(noisy, fine(0.5*float64(noisy.Sign()))).Int64() // truncates
	return nearest, true
}

func fine(x float64) *big.Float {
	return big.NewFloat(x).SetPrec(finePrecision)
}

// extend appends random bits to the first 53 of a uniform real.
func extend(first float64, bits rand.Source) *big.Float {
	sum := fine(first)
	for i := range fineWords {
		word := new(big.Float).SetUint64(bits.Uint64())
		sum.Add(sum, word.SetMantExp(word, -53-64*(i+1)))
	}
	return sum
}

// fineExp sums the series of eˣ for 0 ≤ x ≤ tailCut²/2. No term is negative and
// there are under 2¹⁰ of them, so the relative error is below 2⁻³⁰⁰.
func fineExp(x *big.Float) *big.Float {
	sum, term := fine(1), fine(1)
	for n := 1.0; term.Sign() > 0 && sum.MantExp(nil)-term.MantExp(nil) <= finePrecision; n++ {
		term.Mul(term, x).Quo(term, fine(n))
		sum.Add(sum, term)
	}
	return sum
}
