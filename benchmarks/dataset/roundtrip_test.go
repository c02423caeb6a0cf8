package dataset

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

func parseText[T any](path, text string, parse func(file) ([]T, error)) ([]T, error) {
	f, err := newFile(path, text)
	if err != nil {
		return nil, err
	}
	return parse(f)
}

func requireRoundTrip[T any](t require.TestingT, path string, records []T, write func(io.Writer, []T) error, parse func(file) ([]T, error)) {
	var text strings.Builder
	require.NoError(t, write(&text, records))
	back, err := parseText(path, text.String(), parse)
	require.NoError(t, err, "%q", text.String())
	require.Equal(t, records, back, "%q", text.String())
}

func parseUnsourced(f file) ([]qa.Question, error) {
	questions, err := parseQuestions(f)
	for i := range questions {
		questions[i].Source = ""
	}
	return questions, err
}

// awkwardName draws names that a reader can return, rich in what formats give a
// meaning to.
var awkwardName = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringN(1, 2, -1), rapid.SampledFrom([]string{
		`"`, `""`, ",", ";", "|", "#", "[", "]", " ", `\`, "\ufeff", "\u2028", "+1", "=A1", "m.0zz",
		"relation", "name", "type", "name,type",
	}))
	name, err := parseName("name", strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), ""))
	if err != nil {
		t.Skip()
	}
	return name
})

func TestGraphsRoundTrip(t *testing.T) {
	facts := rapid.Custom(func(t *rapid.T) graph.Fact {
		return fact(awkwardName.Draw(t, "head"), awkwardName.Draw(t, "relation"), awkwardName.Draw(t, "tail"))
	}).Filter(func(f graph.Fact) bool { return !graphSchema.isHeader(row{f.Head, f.Relation, f.Tail}) })
	rapid.Check(t, func(t *rapid.T) {
		requireRoundTrip(t, "graph.tsv", rapid.SliceOfN(facts, 1, 5).Draw(t, "facts"), WriteGraph, parseGraph)
	})
}

func TestEntitiesRoundTrip(t *testing.T) {
	types := rapid.SliceOfNDistinct(awkwardName.Filter(func(s string) bool { return !strings.Contains(s, ",") }), 0, 3, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var entities []graph.Entity
		for _, name := range rapid.SliceOfNDistinct(awkwardName, 1, 5, rapid.ID).Draw(t, "names") {
			entities = append(entities, graph.Entity{Name: name, Types: append([]string(nil), types.Draw(t, "types")...)})
		}
		requireRoundTrip(t, "entities.tsv", entities, WriteEntities, parseEntities)
	})
}

func TestQuestionsRoundTrip(t *testing.T) {
	optional := rapid.OneOf(rapid.Just(""), awkwardName)
	rapid.Check(t, func(t *rapid.T) {
		before, mention := optional.Draw(t, "before"), optional.Draw(t, "mention")
		requireRoundTrip(t, "questions.jsonl", []qa.Question{{
			Text:    before + mention + awkwardName.Draw(t, "after"),
			Mention: [2]int{len(before), len(before + mention)},
			Topic:   optional.Draw(t, "topic"),
			Answers: append([]string(nil), rapid.SliceOfNDistinct(awkwardName, 0, 3, rapid.ID).Draw(t, "answers")...),
			Type:    optional.Draw(t, "type"),
		}}, WriteQuestions, parseUnsourced)
	})
}

// fuzzReader checks that any text is either refused as wrong input, or read as
// records that survive being written to a file with the first extension.
func fuzzReader[T any](f *testing.F, extensions []string, write func(io.Writer, []T) error, parse func(file) ([]T, error), seeds ...string) {
	for _, seed := range seeds {
		for i := range extensions {
			f.Add(seed, uint8(i))
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, extension uint8) {
		records, err := parseText(dir+"/in"+extensions[int(extension)%len(extensions)], text, parse)
		if err != nil {
			require.True(t, input.Is(err), err)
		} else if len(records) > 0 {
			requireRoundTrip(t, "out"+extensions[0], records, write, parse)
		}
	})
}

func FuzzGraph(f *testing.F) {
	fuzzReader(f, []string{".tsv", ".nt"}, WriteGraph, parseGraph,
		"a|r|b\n", "Title\ntail,relation,head\n\"a,\"\"b\",property, c \r\n", "\"a\" b\tr\tm.0zz1",
		`_:a <http://example.org/r> "\u00e9\n"@fr .`)
}

func FuzzEntities(f *testing.F) {
	fuzzReader(f, []string{".tsv"}, WriteEntities, parseEntities,
		"a\tship,wreck\nb\n", "name\ttype\n\"name,type\"\n", "name\ttype,\n")
}

func FuzzQuestions(f *testing.F) {
	fuzzReader(f, []string{".jsonl", ".txt", ".json"}, WriteQuestions, parseUnsourced,
		"who owns [a]\tb|c\n", "who owns a\ta\tb\nwho owns a\ta\tc\n", "a ?\tb(b/c/)\ta#r#b#<end>#b\n",
		"question,type,answers\n\"who, [a]\",t,b\n", `{"question":"é a","mention":[3,4],"topic":"a","answers":[]}`, webQSPSample)
}

func FuzzRowNames(f *testing.F) {
	f.Add("id\tlabel\n1\ta\n0\tb\n")
	f.Add("a\nb\tship\n")
	f.Fuzz(func(t *testing.T, text string) {
		names, err := parseText("in.tsv", text, parseRowNames)
		if err != nil {
			require.True(t, input.Is(err), err)
			return
		}
		require.NotContains(t, names, "")
		require.Equal(t, len(names), graph.NewVocabulary(names).Len(), "a name is repeated")
	})
}

func FuzzParseQuestion(f *testing.F) {
	f.Add("who wrote [[É] 2] ?")
	f.Fuzz(func(t *testing.T, text string) {
		q, err := ParseQuestion(text)
		if err != nil {
			require.True(t, input.Is(err), err)
			return
		}
		requireRoundTrip(t, "out.jsonl", []qa.Question{q}, WriteQuestions, parseUnsourced)
	})
}
