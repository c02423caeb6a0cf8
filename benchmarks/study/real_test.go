package study_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/qa"
)

func TestMetaQA(t *testing.T) {
	settings, lab := study.DefaultSettings(), study.Lab{Stages: t.TempDir()}
	settings.Seed, settings.Data.Partition = new(uint64(1)), "metaqa-3"
	settings.Data.Graph = testenv.Real(t, "metaqa", "kb.txt")
	settings.Data.Train = testenv.Real(t, "metaqa", "2-hop", "qa_dev.txt")
	settings.Data.Test = testenv.Real(t, "metaqa", "2-hop", "qa_test.txt")
	for ranker, least := range map[string]float64{"anchor": 0.76, "path": 0.97} {
		settings.Pipeline.QA.Ranker = ranker
		result, err := lab.Train(t.Context(), settings, filepath.Join(t.TempDir(), "run"))
		require.NoError(t, err)
		assert.Equal(t, 14_872, result.Test.Questions)
		assert.GreaterOrEqual(t, result.Test.Coverage, 0.99)
		assert.GreaterOrEqual(t, result.Test.MRR, least)
		assert.InDelta(t, 0.16, result.Floor.MRR, 0.01)
		denseEpoch := result.Bytes.PaperFormula / int64(len(result.Epochs))
		assert.Less(t, result.Bytes.Up+result.Bytes.Down, denseEpoch*3/2)
	}
}

// PathQuestion's gold answers come from a small part of FB13, which holds other
// right ones. This measures what that leaves for a ranker that is told each
// question's relations and every edge's label, and prefers the ends of more walks.
func TestPathQuestionsCeiling(t *testing.T) {
	data := study.DefaultSettings().Data
	data.Graph, data.Partition, data.Train = testenv.Real(t, "pathquestion", "fb13.tsv"), "1", testenv.Real(t, "pathquestion", "PQ-2H.txt")
	corpus, err := data.Load()
	require.NoError(t, err)
	tails := map[[2]string][]string{}
	for _, fact := range corpus.Silos[0].Facts {
		tails[[2]string{fact.Head, fact.Relation}] = append(tails[[2]string{fact.Head, fact.Relation}], fact.Tail)
	}
	ceiling := func(questions []qa.Question) float64 {
		var ranks []int
		for _, q := range questions {
			walks := map[string]int{q.Topic: 1}
			for relation := range strings.SplitSeq(q.Type, "#") {
				next := map[string]int{}
				for end, n := range walks {
					for _, tail := range tails[[2]string{end, relation}] {
						next[tail] += n
					}
				}
				walks = next
			}
			order := slices.SortedFunc(maps.Keys(walks), func(a, b string) int { return cmp.Or(cmp.Compare(walks[b], walks[a]), cmp.Compare(a, b)) })
			ranks = append(ranks, 1+slices.IndexFunc(order, func(end string) bool { return slices.Contains(q.Answers, end) }))
		}
		return qa.Summarize(ranks).MRR
	}
	all := ceiling(slices.Concat(corpus.Train, corpus.Dev, corpus.Test))
	t.Logf("MRR with labels: %.3f on all questions, %.3f on the test set", all, ceiling(corpus.Test))
	assert.InDelta(t, 0.86, all, 0.01)
}
