package score

import (
	"fmt"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// membership measures how well an attack tells true pairs from matched false ones.
func (t trial) membership(r *Result, attack attacks.Attack, evidence *attacks.Evidence) error {
	var known []graph.Triple
	if attack.Knowledge == attacks.Triples {
		known = samplePairs(t.trained, generator(forKnown))
		if r.Known = len(known); r.Known == 0 {
			r.note("not measured: the silo has fewer than %d pairs, too few to give the attacker some", oneIn)
			return nil
		}
	}
	members, others, unmatched := t.match(pairsOf(known).without(t.targets))
	r.Members, r.Unmatched = len(members), unmatched
	if r.Members == 0 {
		r.note("not measured: no two triples can trade tails to make false pairs, so the graph is too small or too dense")
		return nil
	}
	if unmatched > r.Members/10 {
		r.note("%d of %d true pairs are not scored: no false pair matches them in degree", unmatched, unmatched+r.Members)
	}

	pairs, scoreOf := slices.Concat(members, others), attack.Membership(evidence, known)
	scores := make([]float64, len(pairs))
	parallel.Chunks(len(pairs), 1024, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			scores[i] = float64(scoreOf(pairs[i]))
		}
	})
	if slices.ContainsFunc(scores, math.IsNaN) {
		return fmt.Errorf("attack %q on silo %q scored a pair as NaN", r.Attack, r.Silo)
	}
	if slices.Min(scores) == slices.Max(scores) {
		r.note("the attack gave every pair the same score")
	}

	curve := newROC(scores, r.Members)
	r.ROC = curve.thinned()
	r.AUC, r.AUCInterval = curve.auc()
	r.TPR1, r.TPR1Interval = curve.tprAtFPR(0.01)
	r.TPR01, r.TPR01Interval = curve.tprAtFPR(0.001)
	if r.TPR01 == nil {
		r.note("%d false pairs are too few to measure a TPR at an FPR below 1 in %[1]d", len(others))
	}
	return nil
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
