package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

var questionSchema = &schema{
	separators: []string{"\t", ";", ","}, // The pipe separates answers.
	titles: titles(
		[]string{"question", "questions", "questiontext", "text", "query"},
		[]string{"topic", "topicentity", "entity", "head"},
		[]string{"answers", "answer", "answerentity"},
		[]string{"type", "qtype", "questiontype"},
	),
	required: []string{"question", "answers"},
	width:    2,
}

// ReadQuestions returns a file's questions in order. A file named *.jsonl holds
// JSON Lines, and *.json is WebQSP's. Any other is a table: MetaQA's,
// PathQuestion's, question–topic–answer, or one whose header names its columns.
// A further .gz means that it is gzipped.
func ReadQuestions(path string) ([]qa.Question, error) {
	return read(path, "questions", parseQuestions)
}

func parseQuestions(f file) ([]qa.Question, error) {
	switch f.extension() {
	case ".jsonl", ".ndjson":
		return parseJSONLines(f)
	case ".json":
		return parseWebQSP(f)
	}
	if line, text := f.opening(); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return nil, f.errorf(line, "this is JSON; name the file *.jsonl if it has a question on each line")
	}
	t, err := newTable(f, questionSchema)
	switch {
	case err != nil:
		return nil, err
	case holdsPathQuestion(t):
		return parsePathQuestion(t)
	case t.header != nil:
		return merged(parseQuestionTable(t, t.header))
	case t.first.width() > 2:
		if !isQuestionTopicAnswer(t.first) {
			return nil, f.errorf(t.firstLine, "cannot tell what the columns hold; give them a header with the titles question, answers, and optionally topic and type")
		}
		return merged(parseQuestionTable(t, []string{"question", "topic", "answers"}))
	}
	return parseMetaQA(t)
}

// isQuestionTopicAnswer rules out the other rows of three fields: a header with
// unknown titles, and a question with its topic in brackets, its answers and a note.
func isQuestionTopicAnswer(r row) bool {
	text, topic := r[0], r[1]
	open, _ := topicBrackets(text, topic)
	return questionSchema.column(text) == "" && (open < 0 || findMention(text, topic)[1] > 0 || freebaseID.MatchString(topic))
}

func parseQuestionTable(t *table, columns []string) ([]qa.Question, error) {
	var questions []qa.Question
	err := t.each(func(line int, r row) error {
		if err := t.checkWidth(r, columns); err != nil {
			return err
		}
		field := func(column string) string {
			if i := slices.Index(columns, column); i >= 0 {
				return r[i]
			}
			return ""
		}
		answers := field("answers")
		if strings.HasPrefix(answers, `["`) || strings.HasPrefix(answers, `['`) {
			return fmt.Errorf("the answers %.80q look like a program's list; write them as a|b|c", answers)
		}
		q, err := newQuestion(field("question"), field("topic"), strings.Split(answers, "|"), field("type"))
		q.Source = t.source(line)
		questions = append(questions, q)
		return err
	})
	return questions, err
}

// newQuestion makes a question whose text marks its topic, unless one is given.
func newQuestion(text, topic string, answers []string, kind string) (qa.Question, error) {
	q := qa.Question{Text: trim(text), Topic: trim(topic), Answers: answers, Type: kind}
	if err := checkText("question", q.Text, maxQuestion); err != nil {
		return q, err
	}
	q, err := markTopic(q)
	if err != nil {
		return q, err
	}
	return tidy(q)
}

// tidy checks a question and spells its names as the other readers do.
func tidy(q qa.Question) (qa.Question, error) {
	var topicErr, answersErr, typeErr error
	if q.Topic = trim(q.Topic); q.Topic != "" {
		q.Topic, topicErr = parseName("topic", q.Topic)
	}
	if q.Type = trim(q.Type); q.Type != "" {
		typeErr = checkText("type", q.Type, graph.MaxName)
	}
	q.Answers, answersErr = parseNames("answer", q.Answers)
	return q, cmp.Or(checkText("question", q.Text, maxQuestion), topicErr, answersErr, typeErr)
}

// merged joins the rows that ask the same question, keeping the first one's place.
func merged(rows []qa.Question, err error) ([]qa.Question, error) {
	if err != nil {
		return nil, err
	}
	var questions []qa.Question
	places := make(map[[3]string]int)
	for _, q := range rows {
		key := [3]string{q.Text, q.Topic, q.Type}
		if i, seen := places[key]; seen {
			questions[i].Answers = append(questions[i].Answers, q.Answers...)
			continue
		}
		places[key] = len(questions)
		questions = append(questions, q)
	}
	for i := range questions {
		questions[i].Answers = distinct(questions[i].Answers)
	}
	return questions, nil
}
