package partition

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// factsOf returns a distinct fact for each word, which is its relation.
func factsOf(relations string) []graph.Fact {
	var facts []graph.Fact
	for i, relation := range strings.Fields(relations) {
		facts = append(facts, graph.Fact{Head: "x", Relation: relation, Tail: fmt.Sprint(i)})
	}
	return facts
}

func outline(silos []Silo) []string {
	var lines []string
	for _, silo := range silos {
		lines = append(lines, silo.Name+": "+strings.Join(graph.Relations(silo.Facts).Names(), " "))
	}
	return lines
}

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "silos.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestFile(t *testing.T) {
	facts := factsOf("null sea.a /sea/b seal rest 1e3 other")
	for _, text := range []string{
		"z: rest\nsea: [sea.*]\na: ['null', 1e3, rest]\nformat: 1\n",
		"\ufeff# Fleet\r\n---\r\nz: rest\r\n\r\nsea: /sea/*\r\na:\r\n  - 'null'\r\n  - 1e3\r\n  - rest\r\n  - rest\r\n---\r\n",
		`{"z": ["seal", "other", "absent"], "sea": ["sea.*"], "a": ["null", "1e3", "rest"]}`,
	} {
		silos, err := Split(facts, save(t, text))
		require.NoError(t, err)
		assert.Equal(t, []string{"z: other seal", "sea: /sea/b sea.a", "a: 1e3 null rest"}, outline(silos))
	}
}

func TestFileRefusals(t *testing.T) {
	for text, message := range map[string]string{
		"a: [r, s]\nb:\n  - t\n  - s\n": `:4: relation "s" is in silos "a" and "b"; leave it in one`,
		"a: [r, s]\nb: ['*']\n":         `:2: relation "r" is in silos "a" and "b"`,
		"a: [r]\nb: [s]\n":              `: relation "t" is in no silo; add it to one`,
		"a: [r, typo]\nb: rest\n":       `:1: "typo" matches no relation`,
		"a: [r, s, t]\nb: rest\n":       `:2: silo "b" gets no relation`,
		"a: [r, s, t]\nb: []\n":         `:2: silo "b" gets no relation`,
		"a: rest\nb: rest\n":            `:2: silos "a" and "b" both take the rest`,
		"a: [r]\nA: rest\n":             `:2: silos "a" and "A" have the same name`,
		"../a: rest\n":                  `:1: "../a" cannot name a silo`,
		"a:\nb: rest\n":                 `:1: silo "a" needs a list of relations`,
		"silos:\n  a: [r]\n":            `:2: silo "silos" needs a list of relations`,
		"a: &x [r]\nb: *x\n":            `:2: silo "b" needs a list of relations`,
		"- r\n":                         ":1: expected silos and their relations",
		"a: [r\n":                       ": line",
		"# nothing\n":                   ": it is empty",
		"{}\n":                          ": there are no silos",
		"format: 2\na: rest\n":          " has format 2",
		"a: r, s\nb: t\n":               `: relation "r" is in no silo; add it to one, or correct "r, s" on line 1`,
		"a: [r]\nb: “rest”\n":           `: line 2: "“rest”" is in curly quotes`,
		strings.Repeat("#", 16<<20+1):   " is larger than 16 MiB",
	} {
		_, err := Split(factsOf("r s t"), save(t, text))
		require.ErrorContains(t, err, "silos.yaml"+message)
		assert.True(t, input.Is(err))
	}
}

func TestSpecRefusals(t *testing.T) {
	for spec, message := range map[string]string{
		"0":          "between 1 and 2",
		"3":          "between 1 and 2",
		"metaqa-4":   "a YAML file or one of freebase-3, ",
		"metaqa-3":   `partition metaqa-3: relation "film.x" is in no silo; the preset is for another graph`,
		"freebase-3": `partition freebase-3: silo "places-organisations" gets no relation of this graph`,
	} {
		_, err := Split(factsOf("people.x film.x"), spec)
		require.ErrorContains(t, err, message)
		assert.True(t, input.Is(err))
	}
}

func TestPresetsHaveTheSilosTheirNamesPromise(t *testing.T) {
	require.Len(t, Presets(), 9)
	for _, preset := range Presets() {
		p, err := loadPlan(preset)
		require.NoError(t, err)
		assert.True(t, strings.HasSuffix(preset, fmt.Sprint("-", len(p.silos))), preset)
	}
}

func TestFreebasePresetsTakeBothSpellings(t *testing.T) {
	silos, err := Split(factsOf("people.person.x /people/person/y./film/a/b /location/a/b peoples.x /film/a/b./people/c/d"), "freebase-3")
	require.NoError(t, err)
	assert.Equal(t, []string{
		"people: /people/person/y./film/a/b people.person.x",
		"places-organisations: /location/a/b",
		"other: /film/a/b./people/c/d peoples.x",
	}, outline(silos))
}

func TestBalanceCountsDistinctTriples(t *testing.T) {
	facts := factsOf("a a a a b b b c c d")
	facts = append(facts, slices.Repeat(facts[len(facts)-1:], 9)...)
	silos, err := Split(facts, "2")
	require.NoError(t, err)
	assert.Equal(t, []string{"silo-1: a d", "silo-2: b c"}, outline(silos))
}

func TestBalanceIsAPartitionWhateverTheOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		facts := factsOf(rapid.StringMatching(`([a-f] ){1,30}`).Draw(t, "relations"))
		n := rapid.IntRange(1, graph.Relations(facts).Len()).Draw(t, "silos")
		silos, err := Split(facts, fmt.Sprint(n))
		require.NoError(t, err)
		require.Len(t, silos, n)
		require.NoError(t, Check(silos))
		var dealt []graph.Fact
		for _, silo := range silos {
			dealt = append(dealt, silo.Facts...)
		}
		require.ElementsMatch(t, facts, dealt)
		again, err := Split(rapid.Permutation(facts).Draw(t, "shuffled"), fmt.Sprint(n))
		require.NoError(t, err)
		require.Equal(t, outline(silos), outline(again))
	})
}

func TestCheck(t *testing.T) {
	r, s := factsOf("r"), factsOf("s")
	require.NoError(t, Check([]Silo{{"a-1", r}, {strings.Repeat("B", 64), s}}))
	for message, silos := range map[string][]Silo{
		"there are no silos":                   nil,
		`relation "r" is in silos "a" and "b"`: {{"a", r}, {"b", factsOf("s r")}},
		`silo "b" has no triples`:              {{"a", r}, {"b", nil}},
		`"a" and "A" have the same name`:       {{"a", r}, {"A", s}},
		`"-a" cannot name a silo`:              {{"-a", r}},
		`"a\n" cannot name a silo`:             {{"a\n", r}},
		`BB" cannot name a silo`:               {{strings.Repeat("B", 65), r}},
	} {
		err := Check(silos)
		require.ErrorContains(t, err, message)
		assert.True(t, input.Is(err))
	}
}

func TestRealPresets(t *testing.T) {
	graphs := map[string]string{"metaqa": "metaqa/kb.txt", "pathquestion": "pathquestion/fb13.tsv", "freebase": "fb15k-237/train.txt"}
	names := map[string][]string{"metaqa-3": {"creators", "cast", "metadata"}, "pathquestion-3": {"family", "identity", "biography"}}
	for _, preset := range Presets() {
		family, _, _ := strings.Cut(preset, "-")
		facts, err := dataset.ReadGraph(testenv.Real(t, graphs[family]))
		require.NoError(t, err)
		silos, err := Split(facts, preset)
		require.NoError(t, err)
		require.NoError(t, Check(silos))
		for i, name := range names[preset] {
			assert.Equal(t, name, silos[i].Name)
		}
	}
}

func FuzzPlan(f *testing.F) {
	for _, seed := range []string{"a: [r, s*]\nb: rest\n", "a: &x [r]\nb: *x\n---\n", "? [a]\n: {b: c}\n", "!!null [a]"} {
		f.Add([]byte(seed))
	}
	facts := factsOf("r s t")
	f.Fuzz(func(t *testing.T, text []byte) {
		var p plan
		var owners map[string]int
		var document yaml.Node
		if store.ParseYAML(text, &document) != nil {
			return
		}
		err := p.parse(document.Content[0])
		if err == nil {
			owners, err = p.assign(graph.Relations(facts).Names())
		}
		if err != nil {
			require.True(t, input.Is(err), err)
			return
		}
		require.NoError(t, Check(deal(facts, p.names(), owners)))
	})
}
