package score

import (
	"fmt"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// enoughTargets leaves a hundred false pairs above the threshold for an FPR of 0.1%.
const enoughTargets = 100_000

// membership measures how well an attack tells true pairs from matched false
// ones. The attack is handed known triples only if its knowledge is Triples.
func (t trial) membership(name string, knowledge attacks.Knowledge, attack func(known []graph.Triple) func(attacks.Pair) float32) (Result, error) {
	r := t.begin(name, knowledge, Membership)
	var known []graph.Triple
	if knowledge == attacks.Triples {
		known = samplePairs(t.trained, generator(forKnown))
		if r.Known = len(known); r.Known == 0 {
			r.note("not measured: the silo has fewer than %d pairs, too few to give the attacker some", oneIn)
			return r, nil
		}
	}
	targets := pairsOf(known).without(t.targets)
	if len(targets) > enoughTargets {
		r.note("a random %d of the %d triples are scored", enoughTargets, len(targets))
		generator(forCases).Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		targets = targets[:enoughTargets]
	}
	members, others, unmatched := t.match(targets)
	if r.Unmatched = unmatched; len(members) == 0 {
		r.note("not measured: no two triples can trade tails to make false pairs, so the graph is too small or too dense")
		return r, nil
	}
	if r.Members = len(members); r.manyUnmatched() {
		r.note("%d of %d true pairs are not scored: no false pair matches them in degree", unmatched, unmatched+len(members))
	}

	// Pairs are asked about in an order that does not give away which are true.
	r.Claims = slices.Concat(members, others)
	slices.SortFunc(r.Claims, func(a, b Claim) int { return a.Compare(b.Pair) })
	scoreOf := attack(known)
	parallel.Chunks(len(r.Claims), 1024, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			r.Claims[i].Score = scoreOf(r.Claims[i].Pair)
		}
	})
	if err := r.discriminate(r.Claims); err != nil {
		return r, err
	}
	byRelation := make([][]Claim, t.truth.Relations.Len())
	for _, claim := range r.Claims {
		byRelation[claim.Relation] = append(byRelation[claim.Relation], claim)
	}
	for relation, claims := range byRelation {
		if claims != nil {
			area, interval := rocOf(claims).auc()
			r.ByRelation = append(r.ByRelation, RelationResult{Relation: t.truth.Relations.Names()[relation], Pairs: len(claims) / 2, AUC: area, Interval: *interval})
		}
	}
	return r, nil
}

// manyUnmatched reports whether too many pairs went unscored for the figures to speak for the silo.
func (r *Result) manyUnmatched() bool { return r.Unmatched > r.Members/10 }

// discriminate sets the figures that say how well scores tell true claims from
// false ones. There must be some of each.
func (r *Result) discriminate(claims []Claim) error {
	for _, claim := range claims {
		if score := float64(claim.Score); math.IsNaN(score) || math.IsInf(score, 0) { // stat.ROC miscounts infinities
			return fmt.Errorf("attack %q on silo %q gave a score of %v, and scores must be finite", r.Attack, r.Silo, score)
		}
	}
	if !slices.ContainsFunc(claims, func(c Claim) bool { return c.Score != claims[0].Score }) {
		r.note("the attack gave every case the same score")
	}
	curve := rocOf(claims)
	r.Members, r.ROC = int(curve.members), curve.thinned()
	r.AUC, r.AUCInterval = curve.auc()
	r.TPR1, r.TPR1Interval = curve.tprAtFPR(0.01)
	r.TPR01, r.TPR01Interval = curve.tprAtFPR(0.001)
	if r.TPR01 == nil {
		r.note("%d false cases are too few to measure a TPR at an FPR below 1 in %[1]d", int(curve.others))
	}
	return nil
}

func rocOf(claims []Claim) roc {
	var members, others []float64
	for _, claim := range claims {
		if claim.True {
			members = append(members, float64(claim.Score))
		} else {
			others = append(others, float64(claim.Score))
		}
	}
	return newROC(append(members, others...), len(members))
}
