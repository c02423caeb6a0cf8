package score

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/world"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
)

// A finishedRun is a real run on a small generated world.
type finishedRun struct {
	server *fed.View
	views  []*fed.View
	silos  []Silo
}

func runWorld(t *testing.T, change func(*fed.Plan)) (run finishedRun) {
	w, err := world.Generate(world.Config{Entities: 1200, Relations: 6, Questions: 1500, Hops: 2, Seed: 1})
	require.NoError(t, err)
	dir := t.TempDir()
	server := fed.Server{Train: w.Train, Dev: w.Dev, Test: w.Test, Secret: dp.SecretFromSeed(1), Dir: filepath.Join(dir, "server")}
	p := &server.Plan
	p.Settings = fed.DefaultSettings()
	p.Encoder, p.Union, p.KGE.Dim, p.KGE.Epochs = "ngram", "plain", 96, 40
	p.QA.Ranker, p.QA.Epochs, p.QA.Hidden1, p.QA.Hidden2 = "anchor", 2, 32, 256
	var silos []*fed.Silo
	var dirs []string
	for _, part := range w.Silos {
		silo := &fed.Silo{Name: part.Name, Facts: part.Facts, Secret: fed.SeededSecret(1, part.Name)}
		silos, dirs, p.Silos = append(silos, silo), append(dirs, filepath.Join(dir, part.Name)), append(p.Silos, part.Name)
	}
	change(p)
	_, err = fed.Simulate(t.Context(), silos, dirs, func(ctx context.Context, venue fed.Venue) error {
		_, err := server.Run(ctx, venue)
		return err
	})
	require.NoError(t, err)
	run.server, err = fed.OpenView(server.Dir)
	require.NoError(t, err)
	for _, dir := range dirs {
		view, err := fed.OpenView(dir)
		require.NoError(t, err)
		truth, err := view.Triples()
		require.NoError(t, err)
		run.views, run.silos = append(run.views, view), append(run.silos, Silo{view.Party, truth})
	}
	return run
}

func secureFusion(p *fed.Plan)       { p.Fusion = "secure" }
func secureWithoutLists(p *fed.Plan) { p.Fusion, p.QA.Candidates = "secure", "all" }

// A floor is the least that an attack must reach on every silo.
type floor struct {
	attack  string
	measure Measure
	least   float64
}

// checkFronts requires that the results measure just the given fronts, reach
// the floors on each, and are at chance on noise.
func checkFronts(t *testing.T, results []Result, heading Front, silos []Silo, floors ...floor) {
	scored := 0
	for _, silo := range silos {
		heading.Silo = silo.Name
		on := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Front() != heading })
		scored += len(on)
		require.NotNil(t, AUC.Worst(on), silo.Name)
		require.NotNil(t, EdgesExposed.Worst(on), silo.Name)
		for _, f := range floors {
			worst := f.measure.Worst(slices.DeleteFunc(slices.Clone(on), func(r Result) bool { return r.Attack != f.attack }))
			require.NotNil(t, worst, f.attack)
			figure, _ := f.measure.Of(*worst)
			assert.Greater(t, *figure, f.least, "%s of %s on %s", f.measure.Name, f.attack, silo.Name)
		}
		controls := slices.DeleteFunc(on, func(r Result) bool { return r.ControlKind != Noise })
		require.NotEmpty(t, controls)
		for _, r := range controls {
			if r.AUC != nil {
				assert.InDelta(t, 0.5, *r.AUC, 0.08, "%s on %s", r.Attack, r.Silo)
			}
			if r.Recall != nil && r.Question != Holder {
				assert.Less(t, *r.Recall, 0.03, "%s on %s", r.Attack, r.Silo)
			}
		}
	}
	assert.Len(t, results, scored)
}

func TestTheSumsLeakAndTheirControlsDoNot(t *testing.T) {
	front := Front{Target: TargetScores, Adversary: Server}
	run := runWorld(t, secureFusion)
	results, err := Sums(t.Context(), run.server, run.silos)
	require.NoError(t, err)
	checkFronts(t, results, front, run.silos,
		floor{"pushes-cosine", AUC, 0.57}, floor{"walks", AUC, 0.95}, floor{"walks", EdgesExposed, 0.65}, floor{"walks-shape", TriplesNamed, 0.2})
	assert.True(t, slices.ContainsFunc(results, func(r Result) bool { return r.Question == Holder && r.Accuracy != nil && *r.Accuracy > r.Chance+0.1 }))
	for _, r := range results {
		assert.Equal(t, !r.Control, strings.Contains(strings.Join(r.Notes, "\n"), "289 probes"), r.Attack)
	}

	// Again on one thread, and as if the View had dropped a round.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	run.server.Secure.Rounds, run.server.Secure.Missed = run.server.Secure.Rounds+1, 1
	again, err := Sums(t.Context(), run.server, run.silos)
	require.NoError(t, err)
	assert.True(t, slices.EqualFunc(results, again, func(a, b Result) bool { return slices.Equal(a.Claims, b.Claims) }), "the claims depend on the number of threads")
	assert.False(t, slices.ContainsFunc(again, func(r Result) bool { return r.Sampled == r.Control }), "every attack lost evidence")
	assert.Contains(t, strings.Join(byName(again, "")["walks"].Notes, "\n"), "dropped 1 that had a new topic")

	_, err = Sums(t.Context(), run.server, []Silo{{Name: "crews"}})
	assert.ErrorContains(t, err, "give the triples")
}

func TestTheSumsLeakWithNoCandidateLists(t *testing.T) {
	run := runWorld(t, secureWithoutLists)
	results, err := Sums(t.Context(), run.server, run.silos)
	require.NoError(t, err)
	checkFronts(t, results, Front{Target: TargetScores, Adversary: Server}, run.silos, floor{"dots-cosine", AUC, 0.85})
}
