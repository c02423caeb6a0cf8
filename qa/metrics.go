package qa

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// Metrics are means over questions. A question counts as 0 in all of them if
// none of its answers is a candidate, or the graph lacks its topic.
type Metrics struct {
	Questions int     `json:"questions"`
	Coverage  float64 `json:"coverage"` // the share with an answer among the candidates
	MRR       float64 `json:"mrr"`
	Hits1     float64 `json:"hits1"`
	Hits3     float64 `json:"hits3"`
	Hits5     float64 `json:"hits5"`
	Hits10    float64 `json:"hits10"`
}

// Miss is the rank of a question none of whose answers was a candidate.
const Miss = 0

// Summarize returns the metrics of the ranks of questions' best answers.
func Summarize(ranks []int) Metrics {
	mean := func(value func(rank int) float64) (sum float64) {
		for _, rank := range ranks {
			if rank != Miss {
				sum += value(rank)
			}
		}
		return sum / float64(max(1, len(ranks)))
	}
	hits := func(k int) float64 {
		return mean(func(rank int) float64 { return float64(min(1, k/rank)) })
	}
	return Metrics{
		Questions: len(ranks),
		Coverage:  mean(func(int) float64 { return 1 }),
		MRR:       mean(func(rank int) float64 { return 1 / float64(rank) }),
		Hits1:     hits(1), Hits3: hits(3), Hits5: hits(5), Hits10: hits(10),
	}
}

// ByType returns the metrics of each type of question, untyped ones aside.
func ByType(questions []Question, ranks []int) map[string]Metrics {
	groups := map[string][]int{}
	for i, q := range questions {
		if q.Type != "" {
			groups[q.Type] = append(groups[q.Type], ranks[i])
		}
	}
	metrics := map[string]Metrics{}
	for name, group := range groups {
		metrics[name] = Summarize(group)
	}
	return metrics
}

// Evaluate returns the rank of each example's best answer.
func Evaluate(ctx context.Context, ranker Ranker, examples []Example) ([]int, error) {
	const batchSize = 256
	var known []int
	for i, example := range examples {
		if example.Topic != Unknown {
			known = append(known, i)
		}
	}
	ranks := make([]int, len(examples))
	for indices := range slices.Chunk(known, batchSize) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		batch := make([]Example, len(indices))
		for i, index := range indices {
			batch[i] = examples[index]
		}
		scored, err := ranker.Score(batch)
		if err != nil {
			return nil, err
		}
		for i, scores := range scored {
			ranks[indices[i]] = scores.Rank(batch[i].Answers)
		}
	}
	return ranks, nil
}

// Rank returns the rank of the best of the answers, which must be in order. It
// loses every tie with a wrong candidate, so equal scores earn nothing.
func (s Scores) Rank(answers []int32) int {
	gold, _ := s.best(answers)
	if gold < 0 {
		return Miss
	}
	rank := 1
	for i, value := range s.Values {
		if ahead := value < s.Values[gold]; !ahead && !among(answers, s.Candidates[i]) {
			rank++
		}
	}
	return rank
}

// best returns the positions of the best answer and the best wrong candidate, or −1.
func (s Scores) best(answers []int32) (gold, wrong int) {
	gold, wrong = -1, -1
	for i, value := range s.Values {
		if gold >= 0 && wrong >= 0 && value <= s.Values[gold] && value <= s.Values[wrong] {
			continue
		}
		best := &wrong
		if among(answers, s.Candidates[i]) {
			best = &gold
		}
		if *best < 0 || value > s.Values[*best] {
			*best = i
		}
	}
	return gold, wrong
}

func among(sorted []int32, entity int32) bool {
	_, found := slices.BinarySearch(sorted, entity)
	return found
}

// Floor returns the ranks that need no graph at all: a test question is
// answered with the commonest answers to its wording in training, or to any
// wording if its own is new.
func Floor(train, test []Question) []int {
	const placeholder, anyWording = "[]", ""
	counts := map[string]map[string]int{}
	for _, q := range train {
		for _, wording := range []string{q.Masked(placeholder), anyWording} {
			if counts[wording] == nil {
				counts[wording] = map[string]int{}
			}
			for _, answer := range q.Answers {
				counts[wording][answer]++
			}
		}
	}
	rankOf := map[string]map[string]int{}
	for wording, count := range counts {
		rankOf[wording] = map[string]int{}
		for i, answer := range slices.SortedFunc(maps.Keys(count), func(a, b string) int {
			return cmp.Or(cmp.Compare(count[b], count[a]), cmp.Compare(a, b))
		}) {
			rankOf[wording][answer] = i + 1
		}
	}
	ranks := make([]int, len(test))
	for i, q := range test {
		known, ok := rankOf[q.Masked(placeholder)]
		if !ok {
			known = rankOf[anyWording]
		}
		for _, answer := range q.Answers {
			if rank := known[answer]; rank != Miss && (ranks[i] == Miss || rank < ranks[i]) {
				ranks[i] = rank
			}
		}
	}
	return ranks
}
