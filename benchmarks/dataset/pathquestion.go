package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/qa"
)

// A row of PathQuestion is a question, then "a2(a1/a2/)", which is one answer
// followed by all, then "topic#relation#entity#…#a2", the path to that one,
// which may go on "#<end>#a2".
var pathQuestionColumns = []string{"question", "answers", "path"}

const pathEnd = "#<end>#"

// holdsPathQuestion allows a header, whatever it calls the path.
func holdsPathQuestion(t *table) bool {
	if slices.Equal(t.header, []string{"question", "answers", ""}) {
		for _, r := range t.rows() {
			return isPathQuestion(r)
		}
	}
	return isPathQuestion(t.first)
}

// isPathQuestion also claims a damaged row, which would otherwise pass for a
// question, a topic and an answer.
func isPathQuestion(r row) bool {
	return slices.ContainsFunc(r, func(field string) bool { return strings.Contains(field, pathEnd) }) ||
		r.width() == len(pathQuestionColumns) && strings.HasSuffix(r[1], "/)") && strings.Contains(r[2], "#")
}

func parsePathQuestion(t *table) ([]qa.Question, error) {
	var questions []qa.Question
	err := t.each(func(line int, r row) error {
		if err := t.checkWidth(r, pathQuestionColumns); err != nil {
			return err
		}
		q, err := newPathQuestion(r[0], r[1], r[2])
		q.Source = t.source(line)
		questions = append(questions, q)
		return err
	})
	if err != nil {
		return nil, err
	}
	return questions, nil
}

func newPathQuestion(text, answers, path string) (qa.Question, error) {
	path, _, _ = strings.Cut(path, pathEnd)
	steps := strings.Split(path, "#")
	if len(steps) < 3 || len(steps)%2 == 0 || slices.Contains(steps, "") {
		return qa.Question{}, fmt.Errorf("the path %.80q is not topic#relation#entity#…; correct it", path)
	}
	var relations []string
	for i := 1; i < len(steps); i += 2 {
		relations = append(relations, steps[i])
	}

	// Names may hold parentheses and slashes. The path spells out one answer,
	// which shows where the list starts and keeps that answer whole.
	reached := steps[len(steps)-1]
	list, opened := strings.CutPrefix(answers, reached+"(")
	list, closed := strings.CutSuffix(list, "/)")
	before, after, listed := strings.Cut("/"+list+"/", "/"+reached+"/")
	if !opened || !closed || !listed {
		return qa.Question{}, fmt.Errorf("the answers %.80q are not a(a/b/…/), where a is the path's end %.80q; correct them", answers, reached)
	}
	names := slices.Concat(strings.Split(before, "/"), []string{reached}, strings.Split(after, "/"))
	return newQuestion(text, steps[0], names, strings.Join(relations, "#"))
}
