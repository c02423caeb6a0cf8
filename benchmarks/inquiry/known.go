package inquiry

import (
	"slices"
	"strings"
	"sync"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// knownQuestions are those that the run was trained and scored on.
type knownQuestions struct {
	train, dev, test []qa.Question
	// ranks and strangers are the run's record of its test questions.
	ranks     []int
	strangers map[string]bool // by Source
	// wording holds the words of the training questions, their topics aside.
	wording func() map[string]bool
	// missing says why there are no questions.
	missing error
}

func readKnown(dir string) (k knownQuestions) {
	k.wording = sync.OnceValue(func() map[string]bool { return wordsOf(k.train) })
	run, err := study.OpenRun(dir)
	if err == nil {
		k.train, k.dev, k.test, err = run.Questions()
	}
	if k.missing = err; err != nil {
		return k
	}
	k.ranks, k.strangers = run.Result.Ranks, map[string]bool{}
	for _, line := range run.Result.Unanswerable {
		// Each is "SOURCE: reason", and the source may hold that separator too.
		for i := range len(line) {
			if strings.HasPrefix(line[i:], ": ") {
				k.strangers[line[:i]] = true
			}
		}
	}
	return k
}

func wordsOf(questions []qa.Question) map[string]bool {
	wordings, words := map[string]bool{}, map[string]bool{}
	for _, q := range questions {
		if wording := q.Masked(" "); wording != q.Text && !wordings[wording] {
			wordings[wording] = true
			for word := range strings.FieldsSeq(keyOf(wording)) {
				words[word] = true
			}
		}
	}
	return words
}

// withoutWording returns the words of a text that no training question uses around its topic.
func (k knownQuestions) withoutWording(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(keyOf(text)), func(word string) bool { return k.wording()[word] }), " ")
}

func (k knownQuestions) isWording(text string) bool { return k.withoutWording(text) == "" }

func (k knownQuestions) find(matches func(*qa.Question) bool) (qa.Question, bool) {
	for _, set := range [][]qa.Question{k.test, k.dev, k.train} {
		for i := range set {
			if matches(&set[i]) {
				return set[i], true
			}
		}
	}
	return qa.Question{}, false
}

// setOf returns which of the run's sets a question was read from, or "given".
func (k knownQuestions) setOf(q qa.Question) string {
	for name, set := range map[string][]qa.Question{"train": k.train, "dev": k.dev, "test": k.test} {
		for i := range set {
			if set[i].Source == q.Source && set[i].Text == q.Text {
				return name
			}
		}
	}
	return "given"
}

// A Listing is some of the run's test questions.
type Listing struct {
	// Counts holds the number of test questions with each outcome, among those that hold the text.
	Counts    map[Outcome]int `json:"counts"`
	Questions []Listed        `json:"questions"`
}

// Listed is a test question, and how it fared when the run was scored.
type Listed struct {
	Question string  `json:"question"`
	Outcome  Outcome `json:"outcome"`
	// Rank is 0 if no gold answer was a candidate.
	Rank int `json:"rank"`
}

// List returns up to limit of the test questions that hold the text and had
// the outcome, or any if that is empty, after skipping some.
func (in *Inquiry) List(text string, outcome Outcome, skip, limit int) (*Listing, error) {
	listing := &Listing{Counts: noOutcomes(), Questions: []Listed{}}
	if _, known := listing.Counts[outcome]; !known && outcome != "" {
		return nil, input.Errorf("outcome is %.40q; choose one of %s, %s, %s, %s", outcome, First, RankedTooLow, NeverACandidate, NotInGraph)
	}
	text = strings.ToLower(strings.TrimSpace(text))
	for i, q := range in.known.test {
		if text != "" && !strings.Contains(strings.ToLower(marked(q)), text) {
			continue
		}
		rank := in.known.ranks[i]
		fared := outcomeOf(rank, rank != qa.Miss || !in.known.strangers[q.Source])
		listing.Counts[fared]++
		if outcome != "" && fared != outcome {
			continue
		}
		if skip--; skip < 0 && len(listing.Questions) < limit {
			listing.Questions = append(listing.Questions, Listed{marked(q), fared, rank})
		}
	}
	return listing, nil
}
