package score

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/lists"
)

// label runs the attacks that give edges a holder and a relation: from the lists
// alone and with the rows, and under a plain union also as if it had been masked.
func (h *hearing) label() error {
	for _, s := range h.seats {
		s.majority = s.commonestRelation(h.listed)
	}
	whole := *h.evidence
	alone, masked := whole, whole
	alone.Uploads, masked.Plain = nil, nil
	name := "lists"
	if len(whole.Uploads) > 0 {
		if err := h.labelFrom(name, &alone, false); err != nil {
			return err
		}
		name = "lists+rows"
	}
	if err := h.labelFrom(name, &whole, true); err != nil || whole.Plain == nil || len(whole.Plan.Silos) == 1 {
		return err
	}
	blind, err := lists.Blind(h.ctx, &masked)
	if err != nil {
		return err
	}
	return h.judge(name+"-if-masked", attacks.None, blind, false)
}

// labelFrom runs one attack with each kind of side knowledge. On the fullest
// evidence it also sifts the true pairs from the rest.
func (h *hearing) labelFrom(name string, e *lists.Evidence, fullest bool) error {
	blind, err := lists.Blind(h.ctx, e)
	if err != nil {
		return err
	}
	if err := h.judge(name, attacks.None, blind, fullest); err != nil {
		return err
	}
	if e.Schema != nil {
		informed, err := blind.WithSchema()
		if err != nil {
			return err
		}
		if err := h.judge(name, attacks.Schema, informed, fullest); err != nil {
			return err
		}
	}
	return h.judge(name, attacks.Triples, blind.WithKnown(h.known), false)
}

// judge measures a finding's holders and triples and, if it is to sift and the lists are not exact, its pairs.
func (h *hearing) judge(name string, knowledge attacks.Knowledge, f *lists.Finding, sift bool) error {
	belief, unknown := f.Belief(), h.listed
	if knowledge == attacks.Triples {
		unknown = slices.DeleteFunc(slices.Clone(unknown), pairsOf(slices.Concat(h.known...)).has)
	}
	return h.each(func(s *seat) error {
		t, guesses, known := s.trial, f.Triples[s.place], h.known[s.place]
		if knowledge == attacks.Triples {
			if len(known) == 0 {
				return nil // and the blind attack says all that there is to say
			}
			t.heading.Known, t.targets = len(known), pairsOf(known).without(t.targets)
		}
		if len(h.seats) > 1 {
			r := t.begin(name, knowledge, Holder)
			if r.note("not measured: nothing in the evidence tells the silos apart"); f.Attributed {
				r = t.holder(name, knowledge, unknown, guesses)
			}
			s.results = append(s.results, r)
		}
		if !h.evidence.Exact() {
			guesses = likeliestFirst(guesses, func(g attacks.Guess) float32 { return belief(g.Pair) })
		}
		r := t.triples(name, knowledge, guesses)
		r.Chance = s.majority
		if !f.Attributed {
			r.note("nothing in the evidence tells the silos apart, so the attack does not know whose triples it names")
		}
		if s.results = append(s.results, r); !sift || h.evidence.Exact() {
			return nil
		}
		const foreign = 5 // what it costs a pair, in log odds, to be thought another silo's
		own := make(pairSet, len(guesses))
		for _, g := range guesses {
			own.add(g.Pair)
		}
		score := func(p attacks.Pair) float32 {
			if own.has(p) {
				return belief(p)
			}
			return belief(p) - foreign
		}
		return s.expose(t, "sifted", knowledge, score, likeliestFirst(h.listed, score))
	})
}

// likeliestFirst returns the items by falling score.
func likeliestFirst[T any](items []T, score func(T) float32) []T {
	scores, order := make([]float32, len(items)), generator(forNoise).Perm(len(items))
	for i, item := range items {
		scores[i] = score(item)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	sorted := make([]T, len(items))
	for i, place := range order {
		sorted[i] = items[place]
	}
	return sorted
}

// commonestRelation returns the precision of giving the commonest relation, the
// right way round, to each of the listed pairs that is not another silo's.
func (t trial) commonestRelation(listed []attacks.Pair) float64 {
	own := make(pairSet)
	for _, p := range listed {
		if !t.elsewhere.has(p) {
			own.add(p)
		}
	}
	counts := make([]int, t.truth.Relations.Len()+1)
	for _, triple := range t.truth.Triples {
		if own.has(pairOf(triple)) {
			counts[triple.Relation]++
		}
	}
	return float64(slices.Max(counts)) / float64(max(1, len(own)))
}

// holder measures how well an attack tells the silo's edges from the other
// silos'. Of the true pairs that are listed, it gave those in claimed to this one.
func (t trial) holder(name string, knowledge attacks.Knowledge, listed []attacks.Pair, claimed []attacks.Guess) Result {
	r, given, targets := t.begin(name, knowledge, Holder), make(pairSet, len(claimed)), pairsOf(t.targets)
	for _, g := range claimed {
		given.add(g.Pair)
	}
	var found, others, wrong int
	for _, p := range listed {
		switch {
		case targets.has(p):
			if r.Edges++; given.has(p) {
				found++
			}
		case t.elsewhere.has(p):
			if others++; given.has(p) {
				wrong++
			}
		}
	}
	if r.Edges == 0 {
		r.note("not measured: none of the silo's pairs is on the lists")
		return r
	}
	r.Guesses = r.Edges + others
	r.Chance = float64(max(r.Edges, others)) / float64(r.Guesses)
	r.Accuracy, r.AccuracyInterval = share(found+others-wrong, r.Guesses)
	r.Recall, r.RecallInterval = share(found, r.Edges)
	if found+wrong > 0 {
		r.Precision, r.PrecisionInterval = share(found, found+wrong)
	}
	return r
}
