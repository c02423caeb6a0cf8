package dataset

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/kge/graph"
)

func fact(head, relation, tail string) graph.Fact {
	return graph.Fact{Head: head, Relation: relation, Tail: tail}
}

func TestGraphLayoutsAgree(t *testing.T) {
	want := []graph.Fact{fact("Tally, Red, Gull", "rated", "+1"), fact("gull", "near", `The "Tern"`)}
	const pipes = "Tally, Red, Gull|rated|+1\ngull|near|The \"Tern\"\n"
	for name, text := range map[string]string{
		"pipes":           pipes,
		"tabs":            strings.ReplaceAll(pipes, "|", "\t"),
		"semicolons":      strings.ReplaceAll(pipes, "|", ";"),
		"commas":          `"Tally, Red, Gull",rated,+1` + "\n" + `gull,near,"The ""Tern"""`,
		"spaces":          ` "Tally, Red, Gull" , rated,+1 ` + "\n\u00a0gull, near ,The \"Tern\"\t\n",
		"blank rows":      "\n||\n" + strings.ReplaceAll(pipes, "\n", "\n \n"),
		"padding":         strings.ReplaceAll(pipes, "\n", "||\n"),
		"joined files":    strings.ReplaceAll(pipes, "\n", "\n\ufeff"),
		"header":          "Subject|Predicate|Object\n" + pipes,
		"title":           "Fleet, spring||\n\n# head_entity|relation|tail_entity\n" + pipes,
		"other columns":   "|tail|rel|head|note\n0|+1|rated|Tally, Red, Gull|seen\n1|The \"Tern\"|near|gull\n",
		"stray tab first": strings.Replace(pipes, "\n", "\t\n", 1),
	} {
		facts, err := ReadGraph(save(t, "graph.txt", text))
		require.NoError(t, err, name)
		assert.Equal(t, want, facts, name)
	}
}

func TestQuotesInsideNamesSwallowNothing(t *testing.T) {
	facts, err := ReadGraph(save(t, "graph.tsv", "\"Red\" Tally\tnear\t\"open\n12\"\tnear\tb\n12\"\tnear\tb\n"))
	require.NoError(t, err)
	assert.Equal(t, []graph.Fact{fact(`"Red" Tally`, "near", `"open`), fact(`12"`, "near", "b"), fact(`12"`, "near", "b")}, facts)
}

func TestOnlyFreebaseIDsAreRespelled(t *testing.T) {
	for text, want := range map[string]string{
		"m.0zz_1": "/m/0zz_1", "/m/0zz_1": "/m/0zz_1", "g.11zz_0xq": "/g/11zz_0xq",
		"m. tally": "m. tally", "g.w. tally": "g.w. tally", "m.0ak": "m.0ak", "g.12": "g.12", "M.0zz": "M.0zz",
	} {
		facts, err := ReadGraph(save(t, "graph.txt", text+"|people.person.x|b"))
		require.NoError(t, err)
		assert.Equal(t, []graph.Fact{fact(want, "people.person.x", "b")}, facts)
	}
}

func TestNTriples(t *testing.T) {
	facts, err := ReadGraph(save(t, "graph.nt.gz", gzipped(t, `# a fleet
<http://example.org/gull> <http://example.org/named> "\u00C9bel\n \"II\""@fr .

  _:b1 <http://example.org/built> "1967"^^<http://www.w3.org/2001/XMLSchema#gYear> . # roughly
<http://rdf.freebase.com/ns/m.0zz1>	<http://rdf.freebase.com/ns/a.b.c>	_:b1	.
`)))
	require.NoError(t, err)
	assert.Equal(t, []graph.Fact{
		fact("http://example.org/gull", "http://example.org/named", `Ébel "II"`),
		fact("_:b1", "http://example.org/built", "1967"),
		fact("/m/0zz1", "a.b.c", "_:b1"),
	}, facts)
}

func TestGraphRefusals(t *testing.T) {
	assertRefusals(t, ReadGraph, []refusal{
		{"short.txt", "a|r|b\n\na|r\n", `:3: expected the 3 fields ["head" "relation" "tail"] separated by "|", found 2`},
		{"comma.csv", "a,r,b\nTally, Red,r,b\n", ":2: expected the 3 fields"},
		{"title.txt", "My fleet\na|r|b\n", ":1: this has too few fields, and a title is skipped only above a header"},
		{"gap.txt", "a|r|b\na||b\n", ":2: the relation is empty"},
		{"late.txt", "a|r|b\nhead|relation|tail\n", ":2: this header is not at the top"},
		{"unsure.txt", "ship|relation|value\na|r|b\n", ":1: this may be a header or a triple"},
		{"twice.txt", "head|relation|tail|source\na|r|b|c\n", `:1: the columns "head" and "source" could both be the head`},
		{"bare.txt", "head|relation|tail\n", " holds no triples"},
		{"escape.txt", "a|r|\x1b[31mb\n", `:1: the tail "\x1b[31mb" holds the control character U+001B`},
		{"long.txt", strings.Repeat("x", graph.MaxName+1) + "|r|b\n", ":1: the head"},
		{"cell.csv", "a,r,\"two\nlines\"\n", ":2: expected the 3 fields"},
		{"turtle.nt", "\n@prefix x: <http://example.org/> .\n", `:2: "@prefix x: <http://example.org/> ." is not N-Triples`},
	})
}

func TestWriteGraphRefusesWhatWouldChange(t *testing.T) {
	for _, f := range []graph.Fact{
		fact("a\tb", "r", "c"), fact(" a", "r", "c"), fact("a", "", "c"), fact("a", "r", "\xff"),
		fact("m.0zz1", "r", "c"), fact("head", "relation", "tail"),
	} {
		assert.ErrorContains(t, WriteGraph(io.Discard, []graph.Fact{f}), "read back", "%q", f)
	}
}

func BenchmarkReadGraph(b *testing.B) {
	const lines = 200_000
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "Mariner number %d\trelation_%d\tPort number %d\n", i, i%50, i%999)
	}
	path := save(b, "graph.tsv", text.String())
	for b.Loop() {
		_, err := ReadGraph(path)
		require.NoError(b, err)
	}
	b.ReportMetric(lines*float64(b.N)/b.Elapsed().Seconds(), "lines/s")
}
