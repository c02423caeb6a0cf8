package score

import "github.com/fedpriv/fedpriv/attacks"

// reconstruction measures an attack's best guesses, as many as there are true
// pairs. In the withheld control, a guess of a trained pair uses up a place
// but is neither right nor wrong, so recall compares with the attack's own.
func (t trial) reconstruction(r *Result, attack attacks.Attack, evidence *attacks.Evidence) {
	targets := pairsOf(t.targets)
	if r.Edges = len(targets); r.Edges == 0 {
		r.note("not measured: there are no pairs to find")
		return
	}
	entities := float64(t.truth.Entities.Len())
	r.Chance = float64(r.Edges) / (entities*(entities-1)/2 - float64(len(t.linked)-r.Edges))

	seen, right := make(pairSet), 0
	for _, p := range attack.Reconstruct(evidence) {
		if len(seen) == len(t.linked) {
			break
		}
		switch {
		case !seen.add(p):
		case targets.has(p):
			right++
			r.Guesses++
		case !t.linked.has(p):
			r.Guesses++
		}
	}
	r.Recall, r.RecallInterval = share(right, r.Edges)
	if r.Guesses > 0 {
		r.Precision, r.PrecisionInterval = share(right, r.Guesses)
	} else {
		r.note("the attack made no guess that could be scored")
	}
	if r.Sampled = evidence.Sampled(); r.Sampled {
		r.note("the attack searched around a sample of the entities, so a full search would find more")
	}
}

func share(count, of int) (*float64, *Interval) {
	value := float64(count) / float64(of)
	return &value, new(wilson(value, float64(of)))
}
