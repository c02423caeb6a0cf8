package canary_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/canary"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// TestMetaQA logs the figures in docs/canaries.md.
func TestMetaQA(t *testing.T) {
	data, split := study.DefaultSettings().Data, filepath.Join(t.TempDir(), "split")
	data.Graph, data.Partition = testenv.Real(t, "metaqa", "kb.txt"), "metaqa-3"
	corpus, err := data.Load()
	require.NoError(t, err)
	require.NoError(t, corpus.Split(split))
	data.Entities = filepath.Join(split, "entities.tsv")
	declared, err := data.Declaration()
	require.NoError(t, err)
	var silos []*fed.Silo
	for _, share := range corpus.Silos {
		silos = append(silos, &fed.Silo{Name: share.Name, Facts: share.Facts, Declared: declared})
	}

	for _, c := range []struct {
		name, mechanism, candidates string
		epsilon, least              float64
		dim                         int
	}{
		{"none", "none", "neighbours", 0, 7, 256},
		{"rr", "rr", "neighbours", 8, 7, 256},
		{"sgd", "sgd", "neighbours", 8, 6.5, 64},
		{"sgd-no-lists", "sgd", "all", 8, 2, 64},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := fed.Plan{Settings: fed.DefaultSettings(), Silos: corpus.SiloNames(), Declared: true, Enrichment: graph.Rules{Inverses: []string{"*"}}}
			plan.DP.Mechanism, plan.DP.Epsilon, plan.KGE.Dim = c.mechanism, c.epsilon, c.dim
			plan.QA.Ranker, plan.QA.Candidates = "anchor", c.candidates
			b, err := canary.Audit(t.Context(), plan, declared.Vocabulary(), silos, dp.SecretFromSeed(1))
			require.NoError(t, err)
			for _, p := range b.Parts {
				t.Logf("ε ≥ %.2f of at most %.2f, by %s: %d right of %d, among %d", p.Epsilon, p.Ceiling, p.Evidence, p.Right, p.Guesses, p.Canaries)
			}
			assert.Greater(t, b.Epsilon, c.least)
			assert.False(t, b.Refutes())
		})
	}
}
