package score

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/sums"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// Sums measures what the server can tell of each silo's triples from the
// messages of secure fusion, and then the same on noise. Under any other fusion
// it returns nothing.
func Sums(ctx context.Context, server *fed.View, silos []Silo) ([]Result, error) {
	plan := server.Plan
	if plan.Fusion != "secure" {
		return nil, nil
	}
	if err := checkTruths(server, silos); err != nil {
		return nil, err
	}
	evidence, err := sums.Read(server)
	if err != nil {
		return nil, err
	}
	heading := Result{Target: TargetScores, Adversary: Server, Knowledge: string(attacks.None), Notes: slices.Concat(
		[]string{probeNote(plan)}, retentionNotes(server.Secure))}
	if plan.KGE.Model != "transe" {
		heading.note("the sums mix the rows' coordinates, which hides the relations of %s from these attacks on rows, so their low figures say little", plan.KGE.Model)
	}
	var results []Result
	for _, control := range []bool{false, true} {
		if control {
			heading, evidence.Rounds, evidence.Names = noiseHeading(heading), noiseRounds(evidence), noiseNames(evidence)
		}
		findings, err := sums.Server(ctx, evidence)
		if err != nil {
			return nil, err
		}
		scored, err := inquest{heading, evidence, server.Secure, silos, nil}.judge(ctx, findings)
		if err != nil {
			return nil, err
		}
		results = append(results, scored...)
	}
	return results, nil
}

// Probed measures what secure fusion hides from a server that chooses its queries.
// That server gets the joint rows up to a rotation, and no attack here undoes
// one. Lest that pass for safety, the attacks on rows are handed the silo's own.
func Probed(ctx context.Context, c Case) ([]Result, error) {
	results, err := Leakage(ctx, c)
	for i := range results {
		r := &results[i]
		r.Target, r.Attack, r.Knowledge = TargetScores, "probes-"+r.Attack, string(attacks.Rotation)
	}
	return results, err
}

func probeNote(plan fed.Plan) string {
	return fmt.Sprintf("attacks not named probes-… are those of a server that only listens: one that sends %d probes, which a silo answers like any query, gets every joint row up to a rotation",
		len(plan.Silos)*plan.KGE.Width()+1)
}

func retentionNotes(t *fed.Tally) []string {
	if t == nil || t.Kept == t.Rounds {
		return nil
	}
	return []string{fmt.Sprintf("the View kept %d of %d rounds, and dropped %d that had a new topic; an adversary that kept them all could find more", t.Kept, t.Rounds, t.Missed)}
}

func checkTruths(view *fed.View, silos []Silo) error {
	for _, silo := range silos {
		if silo.Truth == nil || silo.Truth.Entities.Len() != view.Entities.Len() || !slices.Contains(view.Plan.Silos, silo.Name) {
			return input.Errorf("silo %q: give the triples of one of the run's silos, over its vocabulary of %d entities", silo.Name, view.Entities.Len())
		}
	}
	return nil
}

// An inquest scores findings that mix the silos against each silo in turn.
type inquest struct {
	heading  Result
	evidence sums.Evidence
	tally    *fed.Tally // nil unless the fusion is secure
	silos    []Silo
	own      []graph.Triple // the adversary's, whose pairs are no targets
}

func (q inquest) trials() (trials []trial) {
	for _, silo := range q.silos {
		heading := q.heading
		if heading.Silo, heading.Notes = silo.Name, slices.Clip(heading.Notes); heading.Adversary != Insider(silo.Name) {
			t := newTrialAmong(heading, q.silos)
			t.targets = pairsOf(q.own).without(t.targets)
			trials = append(trials, t)
		}
	}
	return trials
}

func (q inquest) judge(ctx context.Context, findings []attacks.Finding) (results []Result, err error) {
	trials, knowledge := q.trials(), attacks.Knowledge(q.heading.Knowledge)
	for _, f := range findings {
		first := len(results)
		for _, t := range trials {
			if f.Membership != nil {
				r, err := t.membership(f.Attack, knowledge, func([]graph.Triple) func(attacks.Pair) float32 { return f.Membership })
				if err != nil {
					return nil, err
				}
				results = append(results, r)
			}
			if f.Pairs != nil {
				results = append(results, t.pairs(f.Attack, knowledge, f.Pairs))
			}
			if f.Guesses != nil {
				results = append(results, t.triples(f.Attack, knowledge, f.Guesses))
			}
		}
		labelled, err := q.label(ctx, trials, f)
		if err != nil {
			return nil, err
		}
		results = append(results, labelled...)
		if lostTopics := q.tally != nil && q.tally.Missed > 0; !q.heading.Control && (f.Sampled || lostTopics) {
			for i := first; i < len(results); i++ {
				results[i].Sampled = true
				results[i].note("the attack worked on a part of the evidence, so the whole would show more")
			}
		}
	}
	return results, ctx.Err()
}

// label measures the silos, kinds and directions that the shape of a finding's likely pairs suggests.
func (q inquest) label(ctx context.Context, trials []trial, f attacks.Finding) (results []Result, err error) {
	if f.Likely == 0 {
		return nil, nil
	}
	own := pairsOf(q.own)
	pairs := slices.DeleteFunc(slices.Clone(f.Pairs[:f.Likely]), own.has)
	labels, err := sums.Label(ctx, q.evidence, pairs)
	if err != nil {
		return nil, err
	}
	name, knowledge := f.Attack+"-shape", attacks.Knowledge(q.heading.Knowledge)
	for _, t := range trials {
		guesses := labels.Triples[slices.Index(q.evidence.Plan.Silos, t.heading.Silo)]
		if results = append(results, t.triples(name, knowledge, guesses)); labels.Attributed {
			r := t.holder(name, knowledge, pairs, guesses)
			r.note("of the pairs that the attack found; the silos' lists of entities tell who holds them, and the sums do not")
			results = append(results, r)
		}
	}
	return results, nil
}

func noiseHeading(r Result) Result {
	r.Control, r.ControlKind, r.Notes, r.Sampled = true, Noise, nil, false
	return r
}

// noiseRounds returns the first few rounds with every entity and every sum drawn at random.
func noiseRounds(e sums.Evidence) (rounds []fed.Round) {
	const enoughQueries, enoughDots = 500, 4 << 20
	random, queries, dots := generator(forNoise), 0, 0
	anyone := func() int32 { return random.Int32N(int32(e.Entities)) }
	for _, shape := range e.Rounds {
		if queries >= enoughQueries || dots >= enoughDots {
			break
		}
		queries, dots = queries+len(shape.Topics), dots+len(shape.Dots)
		r := fed.Round{Gradient: gaussian(shape.Gradient.Rows, shape.Gradient.Cols, random)}
		r.Dots = gaussian(1, len(shape.Dots), random).Data
		for range shape.Topics {
			r.Topics = append(r.Topics, anyone())
		}
		for _, list := range shape.Candidates {
			drawn := make([]int32, len(list))
			for i := range drawn {
				drawn[i] = anyone()
			}
			r.Candidates = append(r.Candidates, drawn)
		}
		for range shape.Pushes {
			r.Pushes = append(r.Pushes, qa.Push{Up: anyone(), Down: anyone(), Dot: 1})
		}
		rounds = append(rounds, r)
	}
	return rounds
}

// noiseNames returns lists of entities as long as the silos', drawn at random.
func noiseNames(e sums.Evidence) (drawn [][]int32) {
	random := generator(forNoise)
	for _, names := range e.Names {
		var list []int32
		for _, entity := range random.Perm(e.Entities)[:len(names)] {
			list = append(list, int32(entity))
		}
		slices.Sort(list)
		drawn = append(drawn, list)
	}
	return drawn
}

func gaussian(rows, cols int, random *rand.Rand) matrix.Matrix {
	m := matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(random.NormFloat64())
	}
	return m
}
