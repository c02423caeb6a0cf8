package score

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/fed"
)

func TestASiloLearnsOfTheOthersAndItsControlsDoNot(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*fed.Plan)
		target string
		floors []floor
	}{
		"secure":           {secureFusion, TargetScores, []floor{{"walks", AUC, 0.95}, {"walks", EdgesExposed, 0.9}}},
		"secure, no lists": {secureWithoutLists, TargetScores, []floor{{"answers", AUC, 0.56}, {"answers", EdgesExposed, 0.1}}},
		"concat":           {func(*fed.Plan) {}, TargetEmbeddings, []floor{{"drift", AUC, 0.58}, {"drift", EdgesExposed, 0.1}}},
		"mean, dense":      {func(p *fed.Plan) { p.Fusion, p.Exchange = "mean", "dense" }, TargetEmbeddings, []floor{{"remainder-cosine", AUC, 0.8}}},
		"concat, untuned":  {func(p *fed.Plan) { p.Exchange, p.QA.TuneRows = "dense", false }, TargetEmbeddings, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := runWorld(t, c.change)
			own := run.views[0]
			require.Equal(t, []string{c.target}, InsiderTargets(own.Plan))
			results, err := Inside(t.Context(), own, run.silos)
			require.NoError(t, err)
			checkFronts(t, results, Front{Target: c.target, Adversary: Insider(own.Party)}, run.silos[1:], c.floors...)
			assert.Equal(t, name == "mean, dense", AUC.Worst(results).Sampled, "only the last epoch's rows are kept")
			if c.floors == nil {
				assert.Equal(t, 0.5, *AUC.Worst(results).AUC)
			}
		})
	}
}

func TestASiloThatGetsNothingBackHasNoTarget(t *testing.T) {
	run := runWorld(t, func(p *fed.Plan) { p.QA.TuneRows = false })
	returned, err := run.views[0].Returned()
	require.NoError(t, err)
	assert.Empty(t, returned.Entities)
	assert.Empty(t, InsiderTargets(run.server.Plan))

	inside, err := Inside(t.Context(), run.views[0], run.silos)
	require.NoError(t, err)
	sums, err := Sums(t.Context(), run.server, run.silos)
	require.NoError(t, err)
	assert.Empty(t, append(inside, sums...))
}
