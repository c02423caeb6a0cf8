package fed

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
	"github.com/fedpriv/fedpriv/qa/encoder"
)

// questionSets are the server's questions, and the same as a ranker sees them.
type questionSets struct {
	all              []qa.Question
	examples         []qa.Example // train, dev and test are parts of this
	train, dev, test []qa.Example
}

// A Stranger is a question that cannot be answered from this vocabulary. It scores 0.
type Stranger struct {
	qa.Question
	// Lacks is "topic" or "answers".
	Lacks string
}

// wording returns the text that the encoder is given.
func (s Settings) wording(q qa.Question, placeholder string) string {
	if s.MaskTopic {
		return q.Masked(placeholder)
	}
	return q.Text
}

func (s *Server) encode(ctx context.Context) (*questionSets, error) {
	sets := &questionSets{all: slices.Concat(s.Train, s.Dev, s.Test)}
	var distinct []qa.Question
	var wordings []string
	wordingOf, seen := make([]int, len(sets.all)), map[string]int{}
	for i, q := range sets.all {
		wording := s.Plan.wording(q, "\x00")
		if _, ok := seen[wording]; !ok {
			seen[wording], distinct, wordings = len(distinct), append(distinct, q), append(wordings, wording)
		}
		wordingOf[i] = seen[wording]
	}
	inputs := []any{wordings, s.Plan.Encoder, s.Plan.Precision, s.Plan.MaxTokens, s.Plan.QA.ReadsTokens()}
	tensors, starts, err := store.Stages(s.Stages).Stage("questions", inputs, func() (store.Tensors, []int, error) {
		vectors, starts, err := s.Plan.encode(ctx, distinct, s.Progress)
		return store.Tensors{rowsKey: vectors}, starts, err
	})
	if err != nil {
		return nil, err
	}
	for _, w := range wordingOf {
		sets.examples = append(sets.examples, qa.Example{Vectors: tensors[rowsKey].Slice(starts[w], starts[w+1])})
	}
	dev, test := len(s.Train), len(s.Train)+len(s.Dev)
	sets.train, sets.dev, sets.test = sets.examples[:dev], sets.examples[dev:test], sets.examples[test:]
	return sets, nil
}

func (s Settings) openEncoder(ctx context.Context, progress Progress) (encoder.Encoder, error) {
	return encoder.Open(ctx, s.Encoder, encoder.Options{
		MaxTokens: s.MaxTokens, Precision: s.Precision,
		Download: func(file string, done, total int64) {
			progress.Of("download "+file+" (KiB)")(int(done>>10), int(total>>10))
		},
	})
}

// encode returns the questions' vectors in one matrix, and the row at which each
// question starts, followed by the number of rows.
func (s Settings) encode(ctx context.Context, questions []qa.Question, progress Progress) (vectors matrix.Matrix, starts []int, err error) {
	model, err := s.openEncoder(ctx, progress)
	if err != nil {
		return vectors, nil, err
	}
	texts, output := make([]string, len(questions)), encoder.First
	for i, q := range questions {
		texts[i] = s.wording(q, model.Placeholder())
	}
	if s.QA.ReadsTokens() {
		output = encoder.Tokens
	}
	encoded, err := model.Encode(ctx, texts, output, progress.Of("encode questions"))
	if err != nil {
		return vectors, nil, err
	}
	starts = make([]int, len(encoded)+1)
	for i, m := range encoded {
		starts[i+1] = starts[i] + m.Rows
	}
	vectors = matrix.New(starts[len(encoded)], model.Width())
	for i, m := range encoded {
		copy(vectors.Data[starts[i]*vectors.Cols:], m.Data)
	}
	return vectors, starts, nil
}

// Under alignment, these hold the names in the server's questions and, line by line, their pseudonyms.
const lookedUpNames, lookedUpPseudonyms = "looked-up/names.txt", "looked-up/pseudonyms.txt"

// linkQuestions finds the questions' topics and answers in the vocabulary.
func (r *serverRun) linkQuestions() error {
	var mentioned []string
	for _, q := range r.questions.all {
		mentioned = append(append(mentioned, q.Answers...), q.Topic)
	}
	own := graph.NewVocabulary(slices.DeleteFunc(mentioned, func(name string) bool { return name == "" }))
	entries, err := r.spell(own.Names())
	if err == nil && r.Plan.Align {
		err = cmp.Or(store.WriteLines(r.View.path(lookedUpNames), own.Names()), store.WriteLines(r.View.path(lookedUpPseudonyms), entries))
	}
	if err != nil {
		return err
	}
	r.Strangers, err = r.questions.link(func(name string) (int32, bool) {
		if i, known := own.ID(name); known {
			return r.View.Entities.ID(entries[i])
		}
		return 0, false
	})
	return err
}

func (s *questionSets) link(idOf func(name string) (int32, bool)) (strangers []Stranger, err error) {
	strangeTraining := 0
	for i, q := range s.all {
		example := &s.examples[i]
		example.Answers = nil
		for _, answer := range q.Answers {
			if id, known := idOf(answer); known {
				example.Answers = append(example.Answers, id)
			}
		}
		slices.Sort(example.Answers)
		topic, known := idOf(q.Topic)
		example.Topic = topic
		if !known {
			example.Topic, strangers = qa.Unknown, append(strangers, Stranger{q, "topic"})
		} else if len(example.Answers) == 0 {
			strangers = append(strangers, Stranger{q, "answers"})
		}
		if i < len(s.train) {
			strangeTraining = len(strangers)
		}
	}
	switch {
	case len(s.train) == 0:
		return nil, input.Errorf("there are no training questions; give more with --train")
	case strangeTraining == len(s.train):
		return nil, input.Errorf("%s; nor can any other training question be answered, so check that the questions belong to this graph", strangers[0])
	}
	return strangers, nil
}

// String says where the question is and what the graph lacks.
func (s Stranger) String() string {
	if s.Lacks == "topic" {
		return fmt.Sprintf("%s: topic %q is not in the graph", s.Source, s.Topic)
	}
	return s.Source + ": none of the answers is in the graph"
}
