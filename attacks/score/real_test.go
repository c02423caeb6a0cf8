package score

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func realSilos(t *testing.T, preset string, path ...string) (silos []Silo) {
	facts, err := dataset.ReadGraph(testenv.Real(t, path...))
	require.NoError(t, err)
	parts, err := partition.Split(facts, preset)
	require.NoError(t, err)
	for _, part := range parts {
		truth, err := graph.New(graph.Entities(facts), part.Facts)
		require.NoError(t, err)
		silos = append(silos, Silo{part.Name, truth})
	}
	return silos
}

// release returns what a silo uploads in a default run with seed 1.
func release(t *testing.T, silo Silo, sigma float64, stages string) fed.Upload {
	plan := fed.Plan{Settings: fed.DefaultSettings(), Silos: []string{silo.Name}, Enrichment: graph.Rules{Inverses: []string{"*"}}}
	plan.Sigma.All = sigma
	party := fed.Silo{Name: silo.Name, Facts: silo.Truth.Facts(), Secret: fed.SeededSecret(1, silo.Name), Stages: stages}
	disclosure, err := party.Preview(t.Context(), plan, silo.Truth.Entities)
	require.NoError(t, err)
	return disclosure.Upload
}

func TestFB13Attributes(t *testing.T) {
	silos := realSilos(t, "pathquestion-3", "pathquestion", "fb13.tsv")
	silo := silos[slices.IndexFunc(silos, func(s Silo) bool { return s.Name == "identity" })]
	list := slices.DeleteFunc(attacks.All(), func(a attacks.Attack) bool { return a.Attribute == nil })
	results, err := Leakage(t.Context(), Case{Upload: release(t, silo, 0, ""), Truth: silo.Truth, Attacks: list})
	require.NoError(t, err)
	for _, r := range results {
		t.Logf("%s: accuracy %.3f, majority %.3f, inferable %.3f", r.Relation, *r.Accuracy, r.Chance, *r.Inferable)
	}
	religion := byName(results, "")["religion"]
	assert.Greater(t, religion.AccuracyInterval[0], max(religion.Chance, *religion.Inferable)+0.2)
}

// rePairedTPR scores every triple against the same heads and tails re-paired
// within each relation, with no matching of degrees.
func rePairedTPR(t *testing.T, c Case) (*float64, *Interval) {
	e, err := attacks.Examine(t.Context(), c.Upload)
	require.NoError(t, err)
	all, linked := attacks.All(), pairsOf(c.Truth.Triples)
	scoreOf := all[slices.IndexFunc(all, func(a attacks.Attack) bool { return a.Name == "calibrated" })].Membership(e, nil)
	var claims []Claim
	for relation := range int32(c.Truth.Relations.Len()) {
		triples := slices.DeleteFunc(slices.Clone(c.Truth.Triples), func(triple graph.Triple) bool { return triple.Relation != relation })
		for i, other := range generator(forWithheld).Perm(len(triples)) {
			claims = append(claims, Claim{True: true, Score: scoreOf(pairOf(triples[i]))})
			if p := (attacks.Pair{Head: triples[i].Head, Tail: triples[other].Tail}); !linked.has(p) && p.Head != p.Tail {
				claims = append(claims, Claim{Score: scoreOf(p)})
			}
		}
	}
	return rocOf(claims).tprAtFPR(0.001)
}

func TestMetaQA(t *testing.T) {
	// Plain cosine's AUC and TPR at 0.1% FPR, at each σ, in a prototype that scored as rePairedTPR does.
	sigmas := []float64{0, 0.05, 0.1, 0.15, 0.3}
	floors := map[string][][2]float64{
		"creators": {{1, 1}, {1, 1}, {0.998, 0.83}, {0.941, 0.16}, {0.670, 0.01}},
		"cast":     {{0.994, 0.73}, {0.989, 0.70}, {0.959, 0.41}, {0.861, 0.08}, {0.629, 0}},
		"metadata": {{0.97, 0.48}, {0.884, 0.48}, {0.826, 0.29}, {0.729, 0.05}, {0.584, 0}},
	}
	for _, silo := range realSilos(t, "metaqa-3", "metaqa", "kb.txt") {
		t.Run(silo.Name, func(t *testing.T) {
			c, stages := Case{Truth: silo.Truth}, t.TempDir()
			for i, sigma := range sigmas {
				c.Upload = release(t, silo, sigma, stages)
				results, err := Leakage(t.Context(), c)
				require.NoError(t, err)
				t.Logf("σ = %v: AUC %.4f, TPR %.4f, pairs %.3f, triples %.3f, presence %.3f", sigma, *AUC.Strongest(results).AUC, *TPR.Strongest(results).TPR01,
					*EdgesExposed.Strongest(results).Recall, *TriplesNamed.Strongest(results).Recall, *byName(results, "")["presence"].AUC)
				// The floors are rounded, to three decimals and to two. Each kind of processor trains other rows,
				// and some figures lie within sampling error of their floor, so it takes a whole interval to fall short.
				assert.GreaterOrEqual(t, AUC.Strongest(results).AUCInterval[1], floors[silo.Name][i][0]-0.0005, "σ = %v", sigma)
				if floor := floors[silo.Name][i][1] - 0.005; *TPR.Strongest(results).TPR01 < floor {
					alike, interval := rePairedTPR(t, c)
					t.Logf("σ = %v: under the floor against matched pairs; TPR %.4f as the prototype scored", sigma, *alike)
					assert.GreaterOrEqual(t, interval[1], floor, "σ = %v", sigma)
				}
				if least, set := map[float64]float64{0: 0.85, 0.05: 0.75}[sigma]; set && silo.Name == "creators" {
					assert.GreaterOrEqual(t, byName(results, "")["relations"].RecallInterval[1], least, "σ = %v", sigma)
				}
			}
			controls, err := NoiseControls(t.Context(), c)
			require.NoError(t, err)
			for _, r := range controls {
				assertAtChance(t, r)
			}
		})
	}
}
