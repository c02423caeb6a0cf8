package study

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func saveYAML(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "typed.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestADecimalCommaInAConfigIsNoSweep(t *testing.T) {
	for _, text := range []string{"sigma: 0,5", "epsilon: '1,5'"} {
		_, err := ReadConfig(saveYAML(t, text))
		require.ErrorContains(t, err, "write decimals with a point")
	}
	choices, err := ReadConfig(saveYAML(t, "sigma: [0,5]\nseed: 1,2"))
	require.NoError(t, err)
	assert.Equal(t, Choices{"sigma": {"0", "5"}, "seed": {"1", "2"}}, choices)
}

func FuzzConfig(f *testing.F) {
	f.Add("format: 1\nsilo: {a: a.tsv}\nsigma: {a: 0.1}\npreset: paper\nanchor: false\n")
	f.Add("dp: [rr, sgd]\nepsilon: [1, 8]\nseed: 1\ndim: 16\nentities: e.tsv\n")
	f.Fuzz(func(t *testing.T, text string) {
		choices, err := ReadConfig(saveYAML(t, text))
		var cells []Choices
		if err == nil {
			cells, err = choices.cells()
		}
		require.True(t, err == nil || input.Is(err), err)
		for _, cell := range cells[:min(len(cells), 4)] {
			s, err := cell.One()
			if err == nil {
				err = s.Validate()
			}
			require.True(t, err == nil || input.Is(err), err)
		}
	})
}

func FuzzRulesAndRelations(f *testing.F) {
	f.Add("inverses: ['*']\nchains: [{name: c, path: [^r, s]}]\n")
	f.Add("format: 1\nrelations: {r: {silo: a, heads: [ship]}}\n")
	entities := filepath.Join(f.TempDir(), entitiesName)
	require.NoError(f, os.WriteFile(entities, []byte("x\tship\n"), 0o600))
	f.Fuzz(func(t *testing.T, text string) {
		path, relations := saveYAML(t, text), graph.NewVocabulary([]string{"r", "s"})
		_, err := Data{Entities: entities, Relations: path}.Declaration()
		require.True(t, err == nil || input.Is(err), err)
		rules, err := graph.LoadRules(path, relations)
		require.True(t, err == nil || input.Is(err), err)
		for _, chain := range rules.Chains {
			require.True(t, relations.Has(chain.Last()))
		}
	})
}
