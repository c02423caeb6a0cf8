package dataset

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

func parseMetaQA(t *table) ([]qa.Question, error) {
	questions, err := parseQuestionTable(t, []string{"question", "answers"})
	if err == nil {
		err = addMetaQATypes(t.path, questions)
	}
	if err != nil {
		return nil, err
	}
	return questions, nil
}

// addMetaQATypes reads the types of NAME.txt's questions from NAME_qtype.txt,
// if that exists.
func addMetaQATypes(path string, questions []qa.Question) error {
	name, _, _ := strings.Cut(filepath.Base(path), ".txt")
	typesPath := filepath.Join(filepath.Dir(path), name+"_qtype.txt")
	if _, err := os.Stat(typesPath); os.IsNotExist(err) {
		return nil
	}
	types, err := read(typesPath, "question types", parseTypes)
	if err != nil {
		return err
	}
	if len(types) != len(questions) {
		return input.Errorf("%s has %d types for the %d questions of %s; give it a line for each, or remove it",
			typesPath, len(types), len(questions), path)
	}
	for i := range questions {
		questions[i].Type = types[i]
	}
	return nil
}

func parseTypes(f file) ([]string, error) {
	var types []string
	for number, line := range f.lines() {
		if err := checkText("type", trim(line), graph.MaxName); err != nil {
			return nil, f.errorf(number, "%w", err)
		}
		types = append(types, trim(line))
	}
	return types, nil
}
