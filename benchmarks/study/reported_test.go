package study

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/internal/report"
)

func TestOnlyTheServersAttacksOnEdgesCountAsTheRows(t *testing.T) {
	result := func(target, adversary, question string, auc float64) score.Result {
		return score.Result{Target: target, Adversary: adversary, Question: question, Silo: "a", AUC: &auc, AUCInterval: &score.Interval{0, auc + 0.125}}
	}
	results := []score.Result{
		result(score.TargetEmbeddings, score.Server, score.Membership, 0.5),
		result(score.TargetEmbeddings, score.Insider("b"), score.Membership, 0.625),
		result(score.TargetCandidates, score.Server, score.Membership, 0.75),
		result(score.TargetEmbeddings, score.Server, score.Presence, 0.875),
		result(score.QuestionsOnly, score.Server, score.Pairs, 0.875),
	}
	fronts := []score.Front{results[0].Front(), results[1].Front(), results[2].Front()}
	cell := reportCell(&Run{Result: new(Result)}, &Attacks{Fronts: fronts, Results: results})

	require.Len(t, cell.Attacks, 1)
	assert.Equal(t, 0.5, *cell.Attacks[0].AUC)
	assert.Len(t, cell.OtherAttacks, 4)
	upperEnds := map[report.Route]float64{}
	for _, leak := range cell.Leaks {
		upperEnds[leak.Route] = leak.AUC
		assert.True(t, math.IsNaN(leak.EdgesExposed), "unmeasured is not zero")
	}
	assert.Equal(t, map[report.Route]float64{report.ByRows: 0.625, report.ToSilos: 0.75, report.ByLists: 0.875}, upperEnds)
}
