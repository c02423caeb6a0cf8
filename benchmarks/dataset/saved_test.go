package dataset

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// A layout is one format's content, and the ways in which it may be written.
type layout struct {
	name       string
	rows       [][]string
	separators []string // none if a line is not made of fields
	header     []string // nil if there can be none
	titled     bool     // a title may stand above the header
}

// habits are the chance ways in which people and programs save a file.
type habits struct{ *rand.Rand }

func (h habits) maybe() bool                   { return h.IntN(2) == 0 }
func (h habits) pick(choices ...string) string { return choices[h.IntN(len(choices))] }

func (h habits) lines(l layout) (lines []string) {
	rows := l.rows
	if l.header != nil && h.maybe() {
		rows = slices.Insert(slices.Clone(rows), 0, l.header)
		if l.titled && h.maybe() {
			rows = slices.Insert(rows, 0, []string{"The fleet in 1967"})
		}
	}
	separator := ""
	if l.separators != nil {
		separator = h.pick(l.separators...)
	}
	for _, fields := range rows {
		fields = slices.Clone(fields)
		for i, field := range fields {
			if separator != "" && (strings.Contains(field, separator) || h.maybe()) {
				field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
			}
			fields[i] = h.pick("", "", " ") + field + h.pick("", "", "  ", "\u00a0")
		}
		if h.maybe() {
			lines = append(lines, h.pick("", " ", separator+separator))
		}
		lines = append(lines, strings.Join(fields, separator)+h.pick("", separator))
	}
	return lines
}

func (h habits) file(t *testing.T, l layout) (name, text string) {
	ending := h.pick("\n", "\r\n", "\r")
	text = strings.Join(h.lines(l), ending) + h.pick("", ending, ending+ending)
	if h.maybe() {
		text = "\ufeff" + text
		if h.maybe() {
			var err error
			text, err = unicode.UTF16(unicode.Endianness(h.maybe()), unicode.IgnoreBOM).NewEncoder().String(text)
			require.NoError(t, err)
		}
	}
	if h.maybe() {
		return l.name + ".gz", gzipped(t, text)
	}
	return l.name, text
}

func requireSameHoweverSaved[T any](t *testing.T, read func(string) ([]T, error), want []T, layouts ...layout) {
	h := habits{rand.New(rand.NewPCG(1, 2))}
	for _, l := range layouts {
		for range 150 {
			name, text := h.file(t, l)
			got, err := read(save(t, name, text))
			require.NoError(t, err, "%q", text)
			require.Equal(t, want, got, "%s: %q", name, text)
		}
	}
}

func TestAGraphIsTheSameHoweverSaved(t *testing.T) {
	rows := [][]string{{"Gull", "near", "gull"}, {`"Red" Tern, the; 2`, "built", "007"}, {norm.NFD.String("Ébel"), "=A1", "+1|港"}}
	want := []graph.Fact{fact("Gull", "near", "gull"), fact(`"Red" Tern, the; 2`, "built", "007"), fact("Ébel", "=A1", "+1|港")}
	requireSameHoweverSaved(t, ReadGraph, want, layout{"g.txt", rows, graphSchema.separators, []string{"Subject", "Predicate", "Object"}, true})
	requireSameHoweverSaved(t, ReadGraph, []graph.Fact{fact("x:Gull", "x:near", "_:b"), fact("_:b", "x:name", "Ébel")},
		layout{name: "g.nt", rows: [][]string{{"# The fleet"}, {"<x:Gull> <x:near> _:b ."}, {"_:b\t<x:name>\t\"\\u00C9bel\"@fr\t."}}})
}

func TestEntitiesAreTheSameHoweverSaved(t *testing.T) {
	want := []graph.Entity{{Name: "Gull", Types: []string{"ship", "wreck"}}, {Name: "gull"}, {Name: "Tern, the", Types: []string{"ship"}}}
	rows := [][]string{{"Gull", "ship,wreck"}, {"gull"}, {"Tern, the", "ship"}}
	requireSameHoweverSaved(t, ReadEntities, want, layout{"e.tsv", rows, entitySchema.separators, []string{"Name", "Types"}, false})
}

func TestQuestionsAreTheSameHoweverSaved(t *testing.T) {
	read := func(path string) ([]qa.Question, error) {
		questions, err := ReadQuestions(path)
		for i := range questions {
			questions[i].Source, questions[i].Type = "", ""
		}
		return questions, err
	}
	want := []qa.Question{
		{Text: "who owns Gull, then", Mention: [2]int{9, 13}, Topic: "Gull", Answers: []string{"Dorn", "dorn"}},
		{Text: `is Ébel "old"`, Mention: [2]int{3, 8}, Topic: "Ébel", Answers: []string{"007"}},
	}
	first, second, separators := want[0].Text, want[1].Text, questionSchema.separators
	requireSameHoweverSaved(t, read, want,
		layout{"metaqa.txt", [][]string{{"who owns [Gull], then", "Dorn|dorn"}, {`is [Ébel] "old"`, "007"}}, separators, []string{"Question", "Answers"}, true},
		layout{"q.csv", [][]string{{first, "Gull", "Dorn"}, {second, "Ébel", "007"}, {first, "Gull", "dorn"}}, separators, []string{"question", "topic", "answer"}, true},
		layout{"pq.txt", [][]string{{first, "Dorn(Dorn/dorn/)", "Gull#r#Dorn#<end>#Dorn"}, {second, "007(007/)", "Ébel#r#007"}}, separators, []string{"question", "answer", "path"}, true},
		layout{name: "q.jsonl", rows: [][]string{
			{`{"question": "who owns [Gull], then", "answers": ["Dorn", "dorn"]}`},
			{`{"id": 2, "answers": [" 007"], "topic": "\u00c9bel", "question": "is Ébel \"old\""}`},
		}})
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	assertRefusals(t, ReadGraph, []refusal{
		{"edges.csv", "source,target,label\na,b,r\n", ":1: this may be a header or a triple"},
		{"triples.txt", "<x:a>\t<x:r>\t<x:b> .\n", ":1: this is N-Triples"},
		{"padded.csv", "The fleet,,\na,r,b\n", ":1: this has too few fields, and a title"},
	})
	assertRefusals(t, ReadQuestions, []refusal{{"q.txt", `{"question": "who [a]", "answers": ["b"]}`, ":1: this is JSON"}})
	assertRefusals(t, ReadEntities, []refusal{
		{"list.txt", "Entity\na\n", `:1: "Entity" may be a header or an entity`},
		{"many.txt", strings.Repeat("a\n", graph.MaxEntities+1), " lists more than 20000000 entities"},
	})
}
