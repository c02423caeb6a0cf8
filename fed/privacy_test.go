package fed

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/kge/graph"
)

func TestEpsilonIsTheSumOfEveryReleasesCost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, choices[0]) }
		p := smallPlan(rapid.IntRange(1, 3).Draw(t, "silos"))
		p.Fusion, p.Union, p.QA.Candidates = oneOf(fusions...), oneOf(unionNames...), oneOf("neighbours", "all")
		p.Sigma.All, p.DP.ListShare = rapid.Float64Range(0, 1).Draw(t, "σ"), rapid.Float64Range(0.01, 0.99).Draw(t, "share")
		vocabulary := oneOf("declared", "declared", "aligned", "sent")
		p.Declared, p.Align = vocabulary == "declared", vocabulary == "aligned"
		if p.DP.Mechanism = oneOf("rr", "sgd", "none"); p.DP.Mechanism != "none" {
			p.DP.Epsilon = rapid.Float64Range(0.01, 50).Draw(t, "ε")
		}
		if p.Validate() != nil {
			t.Skip()
		}
		privacy := p.Privacy()
		uncovered := slices.ContainsFunc(privacy.Given, func(r Release) bool { return r.Cost == nil })
		require.Equal(t, p.DP.Mechanism == "none", uncovered)
		if uncovered {
			require.True(t, privacy.Epsilon == nil && privacy.Delta == nil && privacy.Entity == nil)
			return
		}
		var total Guarantee
		for _, r := range privacy.Given {
			total.Epsilon, total.Delta = total.Epsilon+r.Cost.Epsilon, total.Delta+r.Cost.Delta
		}
		require.Equal(t, p.DP.Epsilon, *privacy.Epsilon)
		require.LessOrEqual(t, total.Epsilon, *privacy.Epsilon)
		require.InEpsilon(t, *privacy.Epsilon, total.Epsilon, 1e-12)
		require.Equal(t, *privacy.Delta, total.Delta)
	})
}

func TestGuaranteeForAGroup(t *testing.T) {
	assert.Equal(t, &Guarantee{6, 0}, Guarantee{2, 0}.forGroup(3))
	assert.InEpsilon(t, 1e-6*(1+math.E+math.E*math.E), Guarantee{1, 1e-6}.forGroup(3).Delta, 1e-12)
	assert.Nil(t, Guarantee{2, 1e-6}.forGroup(10))
	assert.Nil(t, Guarantee{50, 1e-6}.forGroup(1_000_000))
}

func chains(p *Plan) { p.Enrichment.Chains = []graph.Chain{{Name: "c", Path: []string{"r", "r"}}} }

func TestWhatWouldVoidEpsilonIsRefused(t *testing.T) {
	for _, mechanism := range []string{"rr", "sgd"} {
		sound := guaranteed(mechanism, 1)
		require.NoError(t, planWith(2, sound).Validate())
		for want, change := range map[string]func(*Plan){
			"align reveals":        func(p *Plan) { p.Align, p.Declared = true, false },
			"read off the triples": func(p *Plan) { p.Declared = false },
			"enrich pooled reads":  func(p *Plan) { p.Enrich = "pooled" },
			"no mechanism would":   func(p *Plan) { p.DP.Mechanism = "none" },
			"epsilon is NaN":       func(p *Plan) { p.DP.Epsilon = math.NaN() },
		} {
			require.ErrorContains(t, planWith(2, sound, change).Validate(), want)
		}
		assert.Equal(t, mechanism == "sgd", planWith(2, sound, chains).Validate() != nil)

		f := newFederation(t, 1, sound)
		for want, change := range map[string]func(*Silo){
			"would void ε":          func(s *Silo) { s.Imported = new(Imported) },
			"need enrich pooled":    func(s *Silo) { s.Pooled = factsOf(1) },
			"not declared for this": func(s *Silo) { s.Facts = factsOf(1) },
		} {
			silo := *f.silos[0]
			change(&silo)
			_, err := silo.Preview(t.Context(), f.Plan, silo.Declared.Vocabulary())
			require.ErrorContains(t, err, want)
		}
	}
}

// Two silos with different triples must send the same once their randomised triples are the same.
func TestUnderRandomisedResponseOnlyItsOutputMatters(t *testing.T) {
	t.Parallel()
	for _, name := range fusions {
		var twins [2]*federation
		var heard [2]map[string][]string
		var randomised [2]string
		run := func(i int) {
			var d deployment
			d, heard[i] = twins[i].overhear() // a lone silo's sums are not masked
			require.NoError(t, d.err)
		}
		for i := range twins {
			f := newFederation(t, 1, guaranteed("rr", 5), plainUnion, fusion(name), sigma(0.1), func(p *Plan) { p.Enrichment.Inverses = []string{"*"} })
			f.policy, f.silos[0].Facts, twins[i] = budgetPolicy(f.Plan.Silos, 5), f.silos[0].Facts[30*i:], f
			run(i)
			kept, err := filepath.Glob(filepath.Join(f.dirs[0], "stages", "private", "*.json"))
			require.NoError(t, err)
			require.Len(t, kept, 1)
			randomised[i] = kept[0]
		}
		require.NotEqual(t, heard[0], heard[1])
		require.NoError(t, os.Rename(randomised[0], randomised[1]))
		run(1)
		assert.Equal(t, heard[0], heard[1], name)
	}
}
