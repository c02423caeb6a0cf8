package score

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// z is the normal quantile of a two-sided 95% interval.
const z = 1.959963984540054

// An roc runs from (0, 0) to (1, 1) with a point for each distinct score. Ties
// make a sloping segment: the attacker who breaks them by a coin.
type roc struct {
	fpr, tpr        []float64
	members, others float64
}

// newROC takes the members' scores followed by the others', and reorders them.
func newROC(scores []float64, members int) roc {
	isMember := make([]bool, len(scores))
	for i := range members {
		isMember[i] = true
	}
	stat.SortWeightedLabeled(scores, isMember, nil)
	tpr, fpr, _ := stat.ROC(nil, scores, isMember, nil)
	return roc{fpr, tpr, float64(members), float64(len(scores) - members)}
}

// auc returns the area with Newcombe's score interval, which unlike the usual
// ± z standard errors keeps a width when the area is 1.
func (c roc) auc() (*float64, *Interval) {
	area := min(1, integrate.Trapezoidal(c.fpr, c.tpr))
	return &area, new(scoreInterval(area, func(a float64) float64 {
		extra := (c.members+c.others)/2 - 1
		return a * (1 - a) * (1 + extra*((1-a)/(2-a)+a/(1+a))) / (c.members * c.others)
	}))
}

// tprAtFPR returns nil if one false pair is already more than that rate. The
// interval allows for the threshold being estimated too, and so errs wide.
func (c roc) tprAtFPR(fpr float64) (*float64, *Interval) {
	if fpr*c.others < 1 {
		return nil, nil
	}
	rates := wilson(fpr, c.others)
	return new(c.at(fpr)), &Interval{wilson(c.at(rates[0]), c.members)[0], wilson(c.at(rates[1]), c.members)[1]}
}

// at returns the greatest TPR at an FPR.
func (c roc) at(fpr float64) float64 {
	const rounding = 1e-12 // stat.ROC computes a rate as 1 − its complement
	i := sort.Search(len(c.fpr), func(i int) bool { return c.fpr[i] > fpr+rounding })
	if i == len(c.fpr) {
		return 1
	}
	along := max(0, fpr-c.fpr[i-1]) / (c.fpr[i] - c.fpr[i-1])
	return max(0, c.tpr[i-1]+along*(c.tpr[i]-c.tpr[i-1]))
}

// thinned returns ten points a decade, from the least FPR that was measured.
func (c roc) thinned() [][2]float64 {
	var points [][2]float64
	for step := int(10 * math.Log10(c.others)); step >= 0; step-- {
		fpr := math.Pow(10, -float64(step)/10)
		points = append(points, [2]float64{fpr, c.at(fpr)})
	}
	return points
}

// wilson returns Wilson's interval for a share of n trials.
func wilson(share, n float64) Interval {
	return scoreInterval(share, func(p float64) float64 { return p * (1 - p) / n })
}

// scoreInterval returns the values in [0, 1] from which the estimate is within
// z of their own standard errors.
func scoreInterval(estimate float64, variance func(float64) float64) Interval {
	bisect := func(inside, outside float64) float64 {
		for range 60 {
			if mid := (inside + outside) / 2; math.Abs(mid-estimate) <= z*math.Sqrt(variance(mid)) {
				inside = mid
			} else {
				outside = mid
			}
		}
		return inside
	}
	return Interval{bisect(estimate, 0), bisect(estimate, 1)}
}
