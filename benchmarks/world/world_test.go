package world

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

func generate(t testing.TB, c Config) *World {
	t.Helper()
	w, err := Generate(c)
	require.NoError(t, err, "%+v", c)
	return w
}

func (w *World) questions() []qa.Question { return slices.Concat(w.Train, w.Dev, w.Test) }

// walker answers a question from its type and the named facts alone.
func walker(facts []graph.Fact) func(qa.Question) []string {
	next := make(map[[2]string][]string)
	for _, f := range facts {
		forward, back := [2]string{f.Head, f.Relation}, [2]string{f.Tail, "^" + f.Relation}
		next[forward], next[back] = append(next[forward], f.Tail), append(next[back], f.Head)
	}
	return func(q qa.Question) []string {
		reached := map[string]bool{q.Topic: true}
		for step := range strings.SplitSeq(q.Type, "/") {
			from := reached
			reached = make(map[string]bool)
			for entity := range from {
				for _, to := range next[[2]string{entity, step}] {
					reached[to] = true
				}
			}
		}
		return slices.Sorted(maps.Keys(reached))
	}
}

func TestWorldsAreSound(t *testing.T) {
	configs := []Config{Default()}
	for hops := 1; hops <= 3; hops++ {
		for seed := range uint64(4) {
			configs = append(configs, Config{50, 3, 10, hops, seed}, Config{50, 50, 30, hops, seed}, Config{900, 7, 200, hops, seed}, Config{2000, 200, 300, hops, seed})
		}
	}
	for _, c := range configs {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			w := generate(t, c)
			requireSoundGraph(t, c, w)
			requireSoundQuestions(t, c, w)
		})
	}
}

func requireSoundGraph(t *testing.T, c Config, w *World) {
	var names []string
	for _, entity := range w.Entities {
		names = append(names, entity.Name)
	}
	require.Len(t, names, c.Entities)
	require.Equal(t, slices.Sorted(slices.Values(names)), graph.Entities(w.Facts).Names(), "names are distinct and all in use")
	g, err := graph.New(graph.NewVocabulary(names), w.Facts)
	require.NoError(t, err)
	require.Len(t, g.Triples, len(w.Facts), "no triple is repeated")
	require.Equal(t, c.Relations, g.Relations.Len())
	require.NoError(t, partition.Check(w.Silos))
}

func requireSoundQuestions(t *testing.T, c Config, w *World) {
	require.Len(t, w.questions(), c.Questions)
	walk := walker(w.Facts)
	sides := make(map[[2]string]string)
	for _, part := range w.parts() {
		require.NotEmpty(t, part.questions)
		for _, q := range part.questions {
			answers := walk(q)
			require.Equal(t, answers, slices.Sorted(slices.Values(q.Answers)), q.Text)
			require.NotEmpty(t, answers)
			require.LessOrEqual(t, len(answers), maxAnswers)
			require.Equal(t, c.Hops-1, strings.Count(q.Type, "/"))
			require.Equal(t, q.Topic, q.Text[q.Mention[0]:q.Mention[1]])
			require.NotContains(t, q.Text, "%")
			for _, fact := range [][2]string{{q.Topic, q.Type}, {q.Topic, fmt.Sprint(answers)}} {
				require.Contains(t, []string{"", part.file}, sides[fact], "a fact is on two sides")
				sides[fact] = part.file
			}
		}
	}
}

func TestDefaultGraphIsTypedAndSkewed(t *testing.T) {
	w := generate(t, Default())
	assert.InDelta(t, 3.5, float64(len(w.Facts))/float64(len(w.Entities)), 0.1)
	types, degrees := make(map[string]string), make(map[string]int)
	for _, entity := range w.Entities {
		types[entity.Name] = entity.Types[0]
	}
	signatures, typePairs := make(map[[3]string]bool), make(map[[2]string]bool)
	for _, f := range w.Facts {
		degrees[f.Head]++
		degrees[f.Tail]++
		signatures[[3]string{types[f.Head], f.Relation, types[f.Tail]}] = true
		typePairs[[2]string{types[f.Head], types[f.Tail]}] = true
	}
	assert.Len(t, signatures, Default().Relations, "a relation has one head type and one tail type")
	assert.Less(t, len(typePairs), len(signatures), "types alone do not give the relation away")
	sorted := slices.Sorted(maps.Values(degrees))
	assert.Greater(t, sorted[len(sorted)-1], 10*sorted[len(sorted)/2], "there are hubs")
}

func TestDefaultGraphHasCommunities(t *testing.T) {
	w := generate(t, Default())
	seas, seen := make(map[string]int), make(map[string]int)
	for _, entity := range w.Entities {
		seas[entity.Name] = seen[entity.Types[0]] % (len(w.Entities) / entitiesPerSea)
		seen[entity.Types[0]]++
	}
	local := slices.DeleteFunc(slices.Clone(w.Facts), func(f graph.Fact) bool { return seas[f.Head] != seas[f.Tail] })
	assert.InDelta(t, 0.8, float64(len(local))/float64(len(w.Facts)), 0.05)
}

func TestDefaultQuestionsCrossSilosInVariedWordings(t *testing.T) {
	w := generate(t, Default())
	var alone []func(qa.Question) []string
	for _, silo := range w.Silos {
		alone = append(alone, walker(silo.Facts))
	}
	answeredAlone := 0
	wordings, chains := make(map[string]string), make(map[string]bool)
	for _, q := range w.questions() {
		if slices.ContainsFunc(alone, func(walk func(qa.Question) []string) bool { return len(walk(q)) > 0 }) {
			answeredAlone++
		}
		require.Contains(t, []string{"", q.Type}, wordings[q.Masked("X")], "a wording has one meaning")
		wordings[q.Masked("X")], chains[q.Type] = q.Type, true
	}
	assert.Less(t, answeredAlone, Default().Questions/4)
	assert.Greater(t, len(wordings), 10*len(chains))
}

func written(t *testing.T, c Config) map[string]string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, generate(t, c).Write(dir))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := make(map[string]string)
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestBytesFollowFromTheConfig(t *testing.T) {
	first := written(t, Config{500, 20, 100, 2, 7})
	assert.Len(t, first, 7)
	assert.Contains(t, first["README.txt"], "SYNTHETIC")
	assert.Contains(t, first["README.txt"], "--entities 500 --relations 20 --questions 100 --hops 2 --seed 7")
	assert.Equal(t, first, written(t, Config{500, 20, 100, 2, 7}))
	assert.Equal(t, first["graph.tsv"], written(t, Config{500, 20, 50, 3, 7})["graph.tsv"])
	assert.NotEqual(t, first["graph.tsv"], written(t, Config{500, 20, 100, 2, 8})["graph.tsv"])
}

func TestWrittenWorldReadsBack(t *testing.T) {
	w := generate(t, Config{500, 20, 100, 2, 7})
	t.Chdir(t.TempDir())
	require.NoError(t, w.Write("."))
	require.ErrorIs(t, w.Write("."), os.ErrExist)

	facts, err := dataset.ReadGraph("graph.tsv")
	require.NoError(t, err)
	assert.Equal(t, w.Facts, facts)
	silos, err := partition.Split(facts, "partition.yaml")
	require.NoError(t, err)
	assert.Equal(t, w.Silos, silos)
	entities, err := dataset.ReadEntities("entities.tsv")
	require.NoError(t, err)
	assert.Equal(t, w.Entities, entities)
	for _, part := range w.parts() {
		questions, err := dataset.ReadQuestions(part.file)
		require.NoError(t, err)
		assert.Equal(t, part.questions, questions)
	}
}

func TestRefusals(t *testing.T) {
	for message, c := range map[string]Config{
		"entities is 49":   {49, 12, 100, 2, 1},
		"relations is 2":   {100, 2, 100, 2, 1},
		"relations is 101": {100, 101, 100, 2, 1},
		"questions is 9":   {100, 12, 9, 2, 1},
		"hops is 4":        {100, 12, 100, 4, 1},
		"has only about":   {50, 3, 5000, 1, 1},
	} {
		_, err := Generate(c)
		require.ErrorContains(t, err, message)
		assert.True(t, input.Is(err))
	}
}

func BenchmarkGenerateMillion(b *testing.B) {
	for b.Loop() {
		generate(b, Config{Entities: 1_000_000, Relations: 3000, Questions: 5000, Hops: 2})
	}
}
