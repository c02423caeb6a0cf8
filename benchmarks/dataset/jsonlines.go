package dataset

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// A jsonQuestion is one line of JSON Lines. With a mention it is taken as it
// stands; without one, its text is searched for the topic or for brackets.
type jsonQuestion struct {
	Question string   `json:"question"`
	Mention  []int    `json:"mention"`
	Topic    string   `json:"topic"`
	Answers  []string `json:"answers"`
	Type     string   `json:"type,omitempty"`
}

func parseJSONLines(f file) ([]qa.Question, error) {
	var questions []qa.Question
	for number, line := range f.lines() {
		var entry jsonQuestion
		var q qa.Question
		err := decode(trim(line), &entry)
		if err == nil {
			q, err = entry.question()
		}
		if err != nil {
			return nil, f.errorf(number, "%w", err)
		}
		q.Source = f.source(number)
		questions = append(questions, q)
	}
	return questions, nil
}

var listIndex = regexp.MustCompile(`\.\d+`)

// decode unmarshals one object, with errors that do not speak of Go's types.
func decode(text string, object any) error {
	err := json.Unmarshal([]byte(text), object)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field != "" {
			key := listIndex.ReplaceAllString(mismatch.Field, "")
			return fmt.Errorf("%q holds an unexpected %.40s; write names in quotes and lists in brackets", key, mismatch.Value)
		}
		err = fmt.Errorf("unexpected %.40s", mismatch.Value)
	}
	if err != nil {
		return fmt.Errorf("%w; write each question as one JSON object, on one line", err)
	}
	return nil
}

func (j jsonQuestion) question() (qa.Question, error) {
	if j.Question == "" || j.Answers == nil {
		return qa.Question{}, errors.New(`"question" or "answers" is missing; write {"question": "who wrote [X]", "answers": ["Y"]}`)
	}
	if j.Mention == nil {
		return newQuestion(j.Question, j.Topic, j.Answers, j.Type)
	}
	if len(j.Mention) != 2 || !isRange(j.Question, j.Mention[0], j.Mention[1]) {
		return qa.Question{}, errors.New(`"mention" is not [start, end] in bytes of the question; correct it or leave it out`)
	}
	return tidy(qa.Question{Text: j.Question, Mention: [2]int(j.Mention), Topic: j.Topic, Answers: j.Answers, Type: j.Type})
}

func isRange(text string, start, end int) bool {
	return 0 <= start && start <= end && end <= len(text) && utf8.ValidString(text[:start]) && utf8.ValidString(text[end:])
}

// WriteQuestions writes JSON Lines, for a file named *.jsonl. Everything but a
// question's Source is kept.
func WriteQuestions(w io.Writer, questions []qa.Question) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, q := range questions {
		entry := jsonQuestion{q.Text, q.Mention[:], q.Topic, append([]string{}, q.Answers...), q.Type}
		back, err := entry.question()
		same := back.Topic == q.Topic && back.Type == q.Type && slices.Equal(back.Answers, q.Answers)
		if err != nil || !same || !utf8.ValidString(q.Topic+q.Type+strings.Join(q.Answers, "")) {
			return input.Errorf("the question %.80q would not be read back as it is; check its mention and names", q.Text)
		}
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	return out.Flush()
}
