package dataset

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

func realGraph(t *testing.T, paths ...string) *graph.Graph {
	t.Helper()
	var facts []graph.Fact
	for _, path := range paths {
		more, err := ReadGraph(testenv.Real(t, path))
		require.NoError(t, err)
		facts = append(facts, more...)
	}
	g, err := graph.New(graph.Entities(facts), facts)
	require.NoError(t, err)
	return g
}

func realQuestions(t *testing.T, path string, want int) []qa.Question {
	t.Helper()
	questions, err := ReadQuestions(testenv.Real(t, path))
	require.NoError(t, err)
	require.Equal(t, want, count(questions, func(q qa.Question) bool { return q.Source != "" }), path)
	return questions
}

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

func sizes(g *graph.Graph) [3]int { return [3]int{len(g.Triples), g.Entities.Len(), g.Relations.Len()} }

// assertGrounded checks that every question has a type, mentions its topic, and
// names only entities of the graph.
func assertGrounded(t *testing.T, g *graph.Graph, questions []qa.Question) {
	t.Helper()
	unknown := func(name string) bool { _, ok := g.Entities.ID(name); return !ok }
	assert.Zero(t, count(questions, func(q qa.Question) bool {
		return q.Type == "" || q.Text[q.Mention[0]:q.Mention[1]] != q.Topic ||
			unknown(q.Topic) || len(q.Answers) == 0 || slices.ContainsFunc(q.Answers, unknown)
	}))
}

func TestRealMetaQA(t *testing.T) {
	g := realGraph(t, "metaqa/kb.txt")
	assert.Equal(t, [3]int{133_582, 43_234, 9}, sizes(g))
	names := g.Entities.Names()
	assert.Equal(t, 244, count(names, func(s string) bool { return strings.Contains(s, ",") }))
	assert.Equal(t, 959, count(names, func(s string) bool {
		return strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
	}))
	assert.True(t, slices.Contains(names, "+1"))
	assert.Equal(t, 11, count(g.Triples, func(t graph.Triple) bool { return t.Head == t.Tail }))
	for path, want := range map[string]int{
		"2-hop/qa_dev.txt": 14_872, "2-hop/qa_test.txt": 14_872, "3-hop/qa_dev.txt": 14_274, "3-hop/qa_test.txt": 14_274,
	} {
		assertGrounded(t, g, realQuestions(t, "metaqa/"+path, want))
	}
}

func TestRealPathQuestion(t *testing.T) {
	g := realGraph(t, "pathquestion/fb13.tsv")
	assert.Equal(t, [3]int{345_873, 75_043, 13}, sizes(g))
	twoHops := realQuestions(t, "pathquestion/PQ-2H.txt", 1908)
	assertGrounded(t, g, twoHops)
	assertGrounded(t, g, realQuestions(t, "pathquestion/PQ-3H.txt", 5198))
	// In 117 the path ends at the topic, and three more list it among their answers.
	assert.Equal(t, 117+3, count(twoHops, func(q qa.Question) bool { return slices.Contains(q.Answers, q.Topic) }))

	kept, held := Carve(twoHops, 0.1, 1)
	assert.InDelta(t, 191, len(held), 2)
	assert.Zero(t, count(held, func(a qa.Question) bool {
		return slices.ContainsFunc(kept, func(b qa.Question) bool { return sameFact(a, b) })
	}))
}

func TestRealWebQSP(t *testing.T) {
	g := realGraph(t, "fb15k-237/train.txt", "fb15k-237/valid.txt", "fb15k-237/test.txt")
	assert.Equal(t, [3]int{310_116, 14_541, 237}, sizes(g))
	questions := slices.Concat(realQuestions(t, "webqsp/WebQSP.train.json", 3098), realQuestions(t, "webqsp/WebQSP.test.json", 1639))
	assert.Equal(t, 1, count(questions, func(q qa.Question) bool { return q.Topic == "" }))
	assert.Equal(t, 37, count(questions, func(q qa.Question) bool { return len(q.Answers) == 0 }))
	dotted := func(id string) bool { return strings.HasPrefix(id, "m.") || strings.HasPrefix(id, "g.") }
	assert.Zero(t, count(questions, func(q qa.Question) bool { return dotted(q.Topic) || slices.ContainsFunc(q.Answers, dotted) }))
	// The gold chain reaches an answer for 623 + 369 questions, so at least those have their topic.
	assert.GreaterOrEqual(t, count(questions, func(q qa.Question) bool { _, ok := g.Entities.ID(q.Topic); return ok }), 623+369)
}
