package score

import (
	"cmp"
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Candidates runs the server's attacks on the neighbour lists against the given
// silos of the plan. A plan without such lists gives no results.
// docs/attacks-lists.md explains the attacks.
func Candidates(ctx context.Context, e *lists.Evidence, silos []Silo) ([]Result, error) {
	if !e.Plan.QA.NeedsNeighbours() {
		return nil, nil
	}
	if err := e.Validate(); err != nil {
		return nil, err
	}
	h := &hearing{ctx: ctx, evidence: e, listed: shuffledPairs(e.Edges), known: make([][]graph.Triple, len(e.Plan.Silos))}
	for _, silo := range silos {
		place := slices.Index(e.Plan.Silos, silo.Name)
		if place < 0 || silo.Truth == nil || silo.Truth.Entities.Len() != e.Entities {
			return nil, input.Errorf("silo %q: attacks are scored against the triples of one of the silos %q, over the run's %d entities; give those", silo.Name, e.Plan.Silos, e.Entities)
		}
		t := newTrialAmong(Result{Target: TargetCandidates, Adversary: Server, Silo: silo.Name}, silos)
		h.seats, h.known[place] = append(h.seats, &seat{trial: t, place: place}), samplePairs(t.trained, generator(forKnown))
	}
	for _, step := range []func() error{h.readOff, h.label, h.unfold, h.control} {
		if err := step(); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	var results []Result
	for _, s := range h.seats {
		results = append(results, s.results...)
	}
	return results, nil
}

// A hearing puts each attack on the lists, which is run once, to every silo's trial.
type hearing struct {
	ctx      context.Context
	evidence *lists.Evidence
	listed   []attacks.Pair   // in an order that says nothing
	known    [][]graph.Triple // of each of the plan's silos
	seats    []*seat
}

// A seat is one silo's part in a hearing.
type seat struct {
	trial
	place    int     // in the plan
	majority float64 // the chance level of naming triples, given the lists
	results  []Result
}

// each runs a step for all the silos at once.
func (h *hearing) each(step func(s *seat) error) error {
	errs := make([]error, len(h.seats))
	parallel.For(len(h.seats), func(i int) { errs[i] = step(h.seats[i]) })
	return cmp.Or(errs...)
}

// expose adds the two results of an attack that both scores and ranks pairs.
func (s *seat) expose(t trial, name string, knowledge attacks.Knowledge, score func(attacks.Pair) float32, ranked []attacks.Pair) error {
	r, err := t.membership(name, knowledge, func([]graph.Triple) func(attacks.Pair) float32 { return score })
	s.results = append(s.results, r, t.pairs(name, knowledge, ranked))
	return err
}

// readOff takes the lists at their word. Derived pairs follow from the true ones
// with no noise, so they must not seem to hide any by using up the guesses.
func (h *hearing) readOff() error {
	return h.each(func(s *seat) error {
		edges, ranked := h.evidence.Edges, h.listed
		if h.evidence.Plain != nil {
			edges = h.evidence.Plain[s.place]
			ranked = shuffledPairs(edges)
		}
		t := s.trial
		t.uncut, t.heading.Diluted = h.evidence.Padded(), h.evidence.Chained()
		if err := s.expose(t, "listed", attacks.None, isAmong(edges), ranked); err != nil || h.evidence.Exact() {
			return err
		}
		onLists := len(slices.DeleteFunc(slices.Clone(ranked), func(p attacks.Pair) bool { return !s.linked.has(p) }))
		s.results[len(s.results)-1].note("%d of the silo's %d pairs are among the %d that are listed", onLists, len(s.linked), len(ranked))
		return nil
	})
}

// control reads off lists in which edges have traded ends at random. Every
// entity keeps about its degree, so whatever it finds follows from degrees alone.
func (h *hearing) control() error {
	var ends []int32
	for _, p := range h.listed {
		ends = append(ends, p.Head, p.Tail)
	}
	generator(forNoise).Shuffle(len(ends), func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
	var edges []graph.Edge
	for pair := range slices.Chunk(ends, 2) {
		if pair[0] != pair[1] {
			edges = append(edges, graph.NewEdge(pair[0], pair[1]))
		}
	}
	edges = graph.Union(edges)
	ranked := shuffledPairs(edges)
	return h.each(func(s *seat) error {
		t := s.trial
		t.heading.Control, t.heading.ControlKind, t.uncut = true, Noise, h.evidence.Padded()
		return s.expose(t, "listed", attacks.None, isAmong(edges), ranked)
	})
}

// candidateSets is the attack that is handed less than the server has.
const candidateSets = "candidate-sets"

// mostWork bounds the sum of the squared sizes of the candidate sets that are unfolded.
const mostWork = 4e9

// unfold hands an attack the candidate sets of topics, and nothing else.
func (h *hearing) unfold() error {
	web, caps := graph.NewNeighbours(h.evidence.Entities, h.evidence.Edges), h.evidence.Plan.QA.Caps()
	caps = caps[:min(2, len(caps))]
	work, probe := 0.0, max(1, web.Len()/1000)
	for topic := 0; topic < web.Len(); topic += probe {
		size := float64(len(web.Candidates(int32(topic), caps)))
		work += size * size * float64(probe)
	}
	sets, stride := make(lists.Sets, web.Len()), 1+int(work/mostWork)
	parallel.For((len(sets)+stride-1)/stride, func(i int) { sets[i*stride] = web.Candidates(int32(i*stride), caps) })
	ranked := sets.Unfold(h.ctx, caps)
	return h.each(func(s *seat) error {
		r := s.pairs(candidateSets, attacks.None, ranked)
		if r.Sampled = stride > 1; r.Sampled {
			r.note("the attack had the candidates of one entity in %d; with all of them it would find far more", stride)
		}
		s.results = append(s.results, r)
		return nil
	})
}

// isAmong scores 1 for the pairs of the edges, which are in order, and 0 for others.
func isAmong(edges []graph.Edge) func(attacks.Pair) float32 {
	return func(p attacks.Pair) float32 {
		if _, listed := slices.BinarySearch(edges, graph.NewEdge(p.Head, p.Tail)); listed {
			return 1
		}
		return 0
	}
}

func shuffledPairs(edges []graph.Edge) []attacks.Pair {
	pairs := make([]attacks.Pair, len(edges))
	for i, place := range generator(forNoise).Perm(len(edges)) {
		pairs[i] = attacks.PairOf(edges[place])
	}
	return pairs
}
