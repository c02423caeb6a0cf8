package inquiry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/qa"
)

// An Outcome says whether a gold answer came first and, if not, why.
type Outcome string

// The outcomes of a question with gold answers.
const (
	First           Outcome = "first"
	RankedTooLow    Outcome = "ranked_too_low"
	NeverACandidate Outcome = "never_a_candidate"
	NotInGraph      Outcome = "not_in_graph" // the topic, or every gold answer
)

func noOutcomes() map[Outcome]int {
	return map[Outcome]int{First: 0, RankedTooLow: 0, NeverACandidate: 0, NotInGraph: 0}
}

func outcomeOf(rank int, inGraph bool) Outcome {
	switch {
	case !inGraph:
		return NotInGraph
	case rank == qa.Miss:
		return NeverACandidate
	case rank == 1:
		return First
	}
	return RankedTooLow
}

// Gold holds a question against its gold answers.
type Gold struct {
	// Set is the run's set that the question is from: "train", "dev" or "test". Otherwise it is "given".
	Set string `json:"set"`
	// Answers has the best placed first. Covered of them were candidates.
	Answers []GoldAnswer `json:"answers"`
	Covered int          `json:"covered"`
	// Rank is that of the best of them, as the run's metrics count it: it loses
	// every tie, and is 0 if none was a candidate.
	Rank    int        `json:"rank"`
	Metrics qa.Metrics `json:"metrics"`
	Outcome Outcome    `json:"outcome"`
	// Verdict is the outcome in words.
	Verdict string `json:"verdict"`
	// Walk leads to the first of Answers, if the lists allow.
	Walk []Step `json:"walk"`
}

// A GoldAnswer is a right answer, and where it ended up.
type GoldAnswer struct {
	Entity  string `json:"entity"`
	InGraph bool   `json:"in_graph"`
	// Place is its line in the ranking, from 1; 0 if it was never a candidate.
	Place int `json:"place"`

	id   int32
	hops int // from the topic, for one that was never a candidate; 0 if out of reach
}

// placeGold returns the gold answers, with the best placed first and then the nearest.
func placeGold(names []string, gold []int32, scores qa.Scores, order []int, walks *walker) []GoldAnswer {
	places := map[int32]int{}
	for _, id := range gold {
		places[id] = 0
	}
	for place, i := range order {
		if _, isGold := places[scores.Candidates[i]]; isGold {
			places[scores.Candidates[i]] = place + 1
		}
	}
	answers := make([]GoldAnswer, len(gold))
	for i, id := range gold {
		answers[i] = GoldAnswer{Entity: names[i], InGraph: id != qa.Unknown, Place: places[id], id: id}
		if answers[i].InGraph && answers[i].Place == 0 {
			answers[i].hops = max(0, len(walks.shortest(id))-1)
		}
	}
	// As unsigned numbers less one, zeros come last.
	slices.SortStableFunc(answers, func(a, b GoldAnswer) int {
		return cmp.Or(cmp.Compare(uint(a.Place-1), uint(b.Place-1)), cmp.Compare(uint(a.hops-1), uint(b.hops-1)), cmp.Compare(min(b.id, 0), min(a.id, 0)))
	})
	return answers
}

func (in *Inquiry) judge(q qa.Question, gold []int32, scores qa.Scores, order []int, walks *walker) *Gold {
	g := &Gold{Set: in.known.setOf(q), Answers: placeGold(q.Answers, gold, scores, order, walks), Walk: []Step{}}
	for _, answer := range g.Answers {
		g.Covered += min(1, answer.Place)
	}
	best := g.Answers[0]
	g.Rank = scores.Rank(slices.Sorted(slices.Values(gold)))
	g.Metrics, g.Outcome = qa.Summarize([]int{g.Rank}), outcomeOf(g.Rank, best.InGraph)
	if best.InGraph {
		g.Walk = in.steps(walks.to(best.id))
	}
	switch hops := in.view.Plan.QA.Hops; {
	case g.Outcome == First:
		g.Verdict = "A gold answer came first."
	case g.Outcome == RankedTooLow:
		g.Verdict = fmt.Sprintf("Ranked too low: %s was a candidate, but %s scored at least as well.", best.Entity, count(g.Rank-1, "wrong one"))
	case g.Outcome == NotInGraph:
		g.Verdict = "Not in the graph: no gold answer is among its entities."
	case best.hops == 0:
		g.Verdict = fmt.Sprintf("Never a candidate: the lists lead to no gold answer within %s.", count(searchedHops, "hop"))
	case best.hops > hops:
		g.Verdict = fmt.Sprintf("Never a candidate: %s is %s away, and this run follows %d.", best.Entity, count(best.hops, "hop"), hops)
	default:
		g.Verdict = fmt.Sprintf("Never a candidate: %s is %s away, but beyond the cap on a neighbour list.", best.Entity, count(best.hops, "hop"))
	}
	return g
}
