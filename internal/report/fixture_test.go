package report

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// madeUpCell invents a run whose accuracy and leakage fall as σ grows.
func madeUpCell(noise float64, seed int, more ...Setting) Cell {
	random := rand.New(rand.NewPCG(uint64(seed), math.Float64bits(noise)))
	about := func(v float64) *float64 { return new(v + random.NormFloat64()*0.03*v*(1-v)) }
	mrr := *about(0.81 - 0.27*noise)
	c := Cell{
		Settings: append([]Setting{{"ranker", "anchor"}, {"sigma", fmt.Sprint(noise)}}, more...),
		Seed:     fmt.Sprint(seed), Run: fmt.Sprintf("runs/%v-%d", noise, seed),
		Test:  Accuracy{Questions: 200, Coverage: 1, MRR: mrr, Hits1: mrr - 0.1},
		Floor: 0.16, EdgesExposed: 1,
	}
	for range c.Test.Questions {
		c.Ranks = append(c.Ranks, 1+int(random.ExpFloat64()))
	}
	normal := distuv.UnitNormal
	for i, silo := range []string{"creators", "cast", "metadata"} {
		for j, control := range []string{"", "withheld", "noise"} {
			gap := []float64{6, 3.8, 2.2}[i] / (1 + 90*noise*noise) * []float64{1, 0.12, 0}[j]
			tpr := func(fpr float64) float64 { return normal.CDF(normal.Quantile(fpr) + gap) }
			roc := [][2]float64{{0, 0}}
			for power := -40; power <= 0; power++ {
				fpr := math.Pow(10, float64(power)/10)
				roc = append(roc, [2]float64{fpr, tpr(fpr)})
			}
			c.Attacks = append(c.Attacks,
				Attack{
					Attack: "membership-cosine", Silo: silo, Knowledge: "none", Control: control,
					AUC: about(normal.CDF(gap / math.Sqrt2)), TPR1: about(tpr(0.01)), TPR01: about(tpr(0.001)), ROC: roc,
				},
				Attack{
					Attack: "reconstruction", Silo: silo, Knowledge: "none", Control: control,
					Precision: about(gap*gap/54 + 0.00004), Recall: about(gap * gap / 54), Chance: 0.00004,
				})
		}
	}
	return c
}

func madeUpSweep(seeds int, more ...Setting) (cells []Cell) {
	for seed := range seeds {
		for _, noise := range []float64{0, 0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3} {
			cells = append(cells, madeUpCell(noise, seed+1, more...))
		}
	}
	return cells
}
