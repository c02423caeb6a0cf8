package fed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// received counts the messages of one kind that the View's party got from silo a.
func received(v *View, kind string) int {
	for _, t := range v.Traffic {
		if t.Peer == "a" && t.Direction == "received" && t.Kind == kind {
			return t.Messages
		}
	}
	return 0
}

func filesIn(t *testing.T, dir string) map[string]string {
	files, folder := map[string]string{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		files[path] = string(content)
		return err
	}))
	return files
}

// matricesByEntity names the stored matrices in the View that have a row for every entity.
func matricesByEntity(t *testing.T, v *View) (names []string) {
	for name := range filesIn(t, v.dir) {
		if filepath.Ext(name) != ".safetensors" || strings.Contains(name, "tuned") {
			continue
		}
		tensors, err := matrix.ReadFile(v.path(name))
		require.NoError(t, err)
		for _, m := range tensors {
			if m.Rows == v.Entities.Len() {
				names = append(names, name)
			}
		}
	}
	return names
}

func requireTrueUnion(t *testing.T, f *federation, v *View) {
	var facts []graph.Fact
	for _, silo := range f.silos {
		facts = append(facts, silo.Facts...)
	}
	whole, err := graph.New(v.Entities, facts)
	require.NoError(t, err)
	edges, err := v.Edges()
	require.NoError(t, err)
	require.Equal(t, whole.Edges(), edges)
}

func TestEveryUnionGivesTheGraphsEdges(t *testing.T) {
	t.Parallel()
	for _, silos := range []int{3, 7} {
		for _, name := range unionNames {
			t.Run(fmt.Sprint(name, silos), func(t *testing.T) {
				if name == "ckks" && testing.Short() {
					t.Skip("ckks is slow")
				}
				t.Parallel()
				f := newFederation(t, silos, func(p *Plan) { p.Union, p.Capacity = name, 64*silos })
				view := f.simulate().View
				requireTrueUnion(t, f, view)
				assert.Equal(t, name == "plain", received(view, "edges") > 0)
			})
		}
	}
}

func TestCapacityDoublesWithNewKeys(t *testing.T) {
	f := newFederation(t, 7, func(p *Plan) { p.Capacity = 4 })
	view := f.simulate().View
	requireTrueUnion(t, f, view)
	assert.Greater(t, received(view, "keys"), 3)
}

func TestMeanLeavesOnlyTheSum(t *testing.T) {
	concat, mean := newFederation(t, 3).simulate().View, newFederation(t, 3, fusion("mean")).simulate().View
	require.Len(t, matricesByEntity(t, concat), 3)
	assert.Equal(t, []string{"sum.safetensors"}, matricesByEntity(t, mean))
	assert.Zero(t, received(mean, "rows"))

	each, err := concat.fusedRows()
	require.NoError(t, err)
	want := make([]float32, len(each[0].Data))
	for i := range want {
		want[i] = each[0].Data[i] + each[1].Data[i] + each[2].Data[i]
	}
	sum, err := mean.Upload("a")
	require.NoError(t, err)
	assert.InDeltaSlice(t, want, sum.Rows.Data, 1e-6)
}

func TestSecureFusionLearnsAsConcatDoesWithoutRows(t *testing.T) {
	t.Parallel()
	run := func(name string, rate float64) (*View, float64) {
		outcome := newFederation(t, 3, fusion(name), func(p *Plan) {
			p.QA.Epochs, p.QA.Patience, p.QA.Batch, p.QA.Rate, p.QA.RowRate, p.QA.Hidden1, p.QA.Hidden2 = 8, 8, 8, rate, 2*rate, 16, 16
		}).simulate()
		return outcome.View, qa.Summarize(outcome.TestRanks).MRR
	}
	_, untrained := run("concat", 0)
	_, concat := run("concat", 0.03)
	view, secure := run("secure", 0.03)
	require.Greater(t, concat, untrained+0.3)
	assert.InDelta(t, concat, secure, 0.05)

	assert.Zero(t, received(view, "rows"))
	assert.Empty(t, matricesByEntity(t, view))
	assert.NoFileExists(t, view.path(tunedName(0)+".safetensors"))
	_, err := view.Upload("a")
	require.ErrorContains(t, err, "no rows")
}

func TestDenseExchangeChangesOnlyTheTraffic(t *testing.T) {
	for _, name := range []string{"concat", "mean"} {
		f := newFederation(t, 2, fusion(name), func(p *Plan) { p.QA.Epochs = 3 })
		sparse := f.simulate()
		f.Plan.Exchange = "dense"
		dense := f.simulate()
		assert.Equal(t, sparse.TestRanks, dense.TestRanks)
		assert.Equal(t, received(sparse.View, "rows")+2, received(dense.View, "rows"))
	}
}

func (f *federation) answerer() *Answerer {
	view, err := OpenView(f.Dir)
	require.NoError(f.t, err)
	answerer, err := view.Answerer(f.t.Context(), new(Encoders), func(ctx context.Context, conduct func(context.Context, Venue) error) error {
		_, err := Simulate(ctx, f.silos, f.dirs, conduct)
		return err
	})
	require.NoError(f.t, err)
	return answerer
}

func TestAnswerAgreesWithTheRunsRanks(t *testing.T) {
	t.Parallel()
	for name, changes := range map[string][]func(*Plan){
		"concat": nil, "mean": {fusion("mean")}, "secure": {fusion("secure")}, "aligned": {aligned},
		"path": {func(p *Plan) { p.QA.Ranker = "path" }}, "secure, aligned": {fusion("secure"), aligned}, "secure, no lists": {fusion("secure"), noLists},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFederation(t, 2, append(changes, func(p *Plan) { p.QA.Hops = 2 })...)
			f.Test = f.Test[:3]
			ranks := f.simulate().TestRanks
			answerer := f.answerer()
			for i, q := range f.Test {
				ids, err := answerer.Find(t.Context(), q.Topic, q.Answers[0])
				require.NoError(t, err)
				reply, err := answerer.Answer(t.Context(), q, ids[0])
				require.NoError(t, err)
				require.Greater(t, len(reply.Candidates), 10)
				assert.Equal(t, ranks[i], reply.Rank(ids[1:]))
				require.NoError(t, answerer.Resolve(t.Context(), reply.Candidates...))
				for _, id := range reply.Candidates {
					assert.Contains(t, f.Entities, answerer.Name(id))
				}
			}
			require.NoError(t, answerer.Close())
		})
	}
}

func TestSilosThatWereTrainedApartCannotBeSummedLater(t *testing.T) {
	t.Parallel()
	f := newFederation(t, 2, fusion("secure"))
	f.simulate()
	transcript, err := store.ReadLines(filepath.Join(f.dirs[0], transcriptFile))
	require.NoError(t, err)

	// As if silo a alone had been sent one more step.
	apart := &siloRun{transcript: transcript[0]}
	require.NoError(t, apart.witness(&wire.Message{Body: &wire.Message_Step{Step: &wire.Step{Rate: 1}}}))
	require.NoError(t, errors.Join(store.WriteLines(filepath.Join(f.dirs[0], transcriptFile), []string{apart.transcript}), store.Seal(f.dirs[0])))

	answerer := f.answerer()
	_, err = answerer.Answer(t.Context(), f.Test[0], 0)
	require.ErrorContains(t, err, "masks")
	require.Error(t, answerer.Close())
}

func TestAlignmentLeavesTheServerOnlyTheNamesItAskedAbout(t *testing.T) {
	t.Parallel()
	for _, align := range []bool{false, true} {
		f := newFederation(t, 3, plainUnion, func(p *Plan) { p.Align = align })
		outcome := f.simulate()
		require.Equal(t, len(f.Entities), outcome.View.Entities.Len())
		require.Empty(t, outcome.Strangers)
		folder := fmt.Sprint(filesIn(t, f.Dir))
		for i := peopleAskedAbout; i < people; i++ {
			assert.Equal(t, !align, strings.Contains(folder, person(i)))
		}
	}
}

func TestServerRefusesHalfAComplexCoordinate(t *testing.T) {
	f := newFederation(t, 1, declared, func(p *Plan) { p.KGE.Model, p.QA.Ranker = "rotate", "path" })
	f.silos[0].Imported = &Imported{f.Entities, matrix.New(len(f.Entities), 3)}
	require.ErrorContains(t, f.deploy().err, "silo a: rows of width 3 are not whole coordinates of rotate")
	f.silos[0].Imported.Rows, f.dirs[0] = matrix.New(len(f.Entities), 2), t.TempDir()
	require.NoError(t, f.deploy().err)
}
