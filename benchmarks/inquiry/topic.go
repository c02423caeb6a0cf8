package inquiry

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// Limits on one question.
const (
	MaxQuestion = 2000 // bytes, when it is typed
	MaxAnswers  = 10_000
)

const mostSuggestions = 5

// A TopicError refuses a question whose topic is unknown or ambiguous.
type TopicError struct {
	Problem     string
	Suggestions []Suggestion
}

// A Suggestion is an entity that may have been meant, and the question about it.
type Suggestion struct {
	Entity string `json:"entity"`
	// Question is empty if it is not clear where the name would stand.
	Question string `json:"question,omitempty"`
}

func (e *TopicError) Error() string {
	if len(e.Suggestions) == 0 {
		return e.Problem
	}
	names := make([]string, len(e.Suggestions))
	for i, s := range e.Suggestions {
		names[i] = "[" + s.Entity + "]"
	}
	return fmt.Sprintf("%s. Did you mean %s?", e.Problem, strings.Join(names, " or "))
}

// A mention is a stretch of a question that may name an entity.
type mention struct {
	span   [2]int // empty if unknown
	entity int32
}

func (in *Inquiry) refuse(problem, text string, mentions []mention) error {
	refusal := &TopicError{Problem: problem, Suggestions: []Suggestion{}}
	for _, m := range mentions {
		s := Suggestion{Entity: in.names.names[m.entity]}
		if m.span[1] > 0 {
			s.Question = in.mark(text, m)
		}
		if len(refusal.Suggestions) < mostSuggestions && !slices.Contains(refusal.Suggestions, s) {
			refusal.Suggestions = append(refusal.Suggestions, s)
		}
	}
	return input.Errorf("%w", refusal)
}

func at(span [2]int, entities ...int32) (mentions []mention) {
	for _, entity := range entities {
		mentions = append(mentions, mention{span, entity})
	}
	return mentions
}

// Parse reads a typed question, whose topic stands in square brackets or is
// found by its name. Without gold answers, one of the run's own questions gets its own.
func (in *Inquiry) Parse(text string, gold ...string) (qa.Question, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return qa.Question{}, input.Errorf(`the question is empty; ask one such as "who wrote [X]"`)
	case len(text) > MaxQuestion:
		return qa.Question{}, input.Errorf("the question is %d bytes long; shorten it to %d", len(text), MaxQuestion)
	}
	q, err := in.recognise(text)
	var given []string
	for _, name := range gold {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(given, name) {
			given = append(given, name)
		}
	}
	if given != nil {
		q.Answers, q.Source = given, ""
	}
	return q, err
}

func (in *Inquiry) recognise(text string) (qa.Question, error) {
	if q, known := in.known.find(func(k *qa.Question) bool { return k.Text == text }); known {
		return q, nil
	}
	if !strings.ContainsAny(text, "[]") && utf8.ValidString(text) {
		m, err := in.findTopic(text)
		if err != nil {
			return qa.Question{}, err
		}
		text = in.mark(text, m)
	}
	typed, err := dataset.ParseQuestion(text)
	if err != nil {
		return typed, err
	}
	asTyped := func(k *qa.Question) bool { return k.Text == typed.Text && k.Mention == typed.Mention }
	q, known := in.known.find(asTyped)
	// Under alignment the server knows few names, so it cannot tell that another spelling was meant.
	if !known && !in.view.Plan.Align && !in.view.Entities.Has(typed.Topic) {
		if alike := in.names.index().byKey[keyOf(typed.Topic)]; len(alike) == 1 {
			typed, err = dataset.ParseQuestion(in.mark(typed.Text, mention{typed.Mention, alike[0]}))
			q, known = in.known.find(asTyped)
		}
	}
	if known {
		return q, nil
	}
	return typed, err
}

// mark puts the entity's name, in brackets, in the place of its mention.
func (in *Inquiry) mark(text string, m mention) string {
	return text[:m.span[0]] + "[" + in.names.names[m.entity] + "]" + text[m.span[1]:]
}

// findTopic returns the one name that a question without brackets holds.
func (in *Inquiry) findTopic(text string) (mention, error) {
	mentions := in.names.mentionsIn(text)
	// Large graphs have entities called "Who" or "The Actors", so words that
	// questions are ordinarily made of name the topic only if nothing else does.
	ordinary := func(m mention) bool { return in.known.isWording(text[m.span[0]:m.span[1]]) }
	exact := func(m mention) bool { return text[m.span[0]:m.span[1]] == in.names.names[m.entity] }
	capitalised := func(m mention) bool {
		return exact(m) && in.names.names[m.entity] != strings.ToLower(in.names.names[m.entity])
	}
	if !slices.ContainsFunc(mentions, func(m mention) bool { return !ordinary(m) || capitalised(m) && m.span[0] > 0 }) {
		suggested := slices.Concat(at([2]int{}, in.names.resemble(in.known.withoutWording(text), mostSuggestions)...), mentions)
		return mention{}, in.refuse("the question names no entity of the graph; put its topic in square brackets", text, suggested)
	}
	for _, better := range []func(mention) bool{func(m mention) bool { return !ordinary(m) }, capitalised} {
		if slices.ContainsFunc(mentions, better) {
			mentions = slices.DeleteFunc(mentions, func(m mention) bool { return !better(m) })
		}
	}
	// Names that differ only in case are told apart by how the user wrote it.
	if i := slices.IndexFunc(mentions, exact); i >= 0 && mentions[0].span == mentions[len(mentions)-1].span {
		return mentions[i], nil
	}
	if len(mentions) > 1 {
		return mention{}, in.refuse("the question could be about several entities; put its topic in square brackets", text, mentions)
	}
	return mentions[0], nil
}

// mentionsIn returns, in order, the runs of whole words that are a name and are not inside a longer one.
func (d *directory) mentionsIn(text string) (mentions []mention) {
	var words [][2]int
	for i, r := range text {
		if last := len(words) - 1; inWord(r) && last >= 0 && words[last][1] == i {
			words[last][1] += utf8.RuneLen(r)
		} else if inWord(r) {
			words = append(words, [2]int{i, i + utf8.RuneLen(r)})
		}
	}
	keys := make([]string, len(words))
	for i, word := range words {
		keys[i] = keyOf(text[word[0]:word[1]])
	}
	x, covered := d.index(), 0
	for first := range words {
		for end := min(len(words), first+x.longest); end > max(first, covered); end-- {
			if entities := x.byKey[strings.Join(keys[first:end], " ")]; entities != nil {
				mentions, covered = append(mentions, at([2]int{words[first][0], words[end-1][1]}, entities...)...), end
			}
		}
	}
	return mentions
}

// link returns the entities of the question's topic and gold answers.
func (in *Inquiry) link(ctx context.Context, q qa.Question) (topic int32, gold []int32, err error) {
	ids, err := in.answerer.Find(ctx, append([]string{q.Topic}, q.Answers...)...)
	if err != nil {
		return 0, nil, err
	}
	if ids[0] == qa.Unknown {
		near := slices.Concat(in.names.complete(q.Topic, mostSuggestions), in.names.resemble(q.Topic, mostSuggestions))
		return 0, nil, in.refuse(fmt.Sprintf("topic %.80q is not in the graph", q.Topic), q.Text, at(q.Mention, near...))
	}
	return ids[0], ids[1:], nil
}

// marked returns a question as it would be typed.
func marked(q qa.Question) string {
	return q.Masked("[" + q.Text[q.Mention[0]:q.Mention[1]] + "]")
}
