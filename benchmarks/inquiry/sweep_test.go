package inquiry

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry/inquirytest"
	"github.com/fedpriv/fedpriv/benchmarks/study"
)

func openedSweep(t *testing.T, dir string, options Options) *Sweep {
	s, err := OpenSweep(t.Context(), dir, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// everything returns the trace, the picture and the leak of each test question that a cell can answer.
func everything(t *testing.T, s *Sweep, cell int) (shown []any, leaks []*Leak) {
	var topics []int32
	require.NoError(t, s.Use(t.Context(), cell, func(in *Inquiry) error {
		for _, q := range in.known.test {
			if trace, err := in.Ask(t.Context(), q, 10); err == nil {
				shown, topics = append(shown, trace, trace.Picture), append(topics, trace.TopicID)
			}
		}
		return nil
	}))
	_, err := s.Leak(t.Context(), cell, 0)
	require.NoError(t, err)
	<-s.Cells[cell].attacked
	for _, topic := range topics {
		leak, err := s.Leak(t.Context(), cell, topic)
		require.NoError(t, err)
		require.False(t, leak.Pending)
		shown, leaks = append(shown, leak), append(leaks, leak)
	}
	require.NotEmpty(t, leaks)
	return shown, leaks
}

func TestNothingPrivateIsShownUnlessAskedFor(t *testing.T) {
	t.Parallel()
	dir := inquirytest.Train(t)
	revealed := openedSweep(t, dir, Options{ShowPrivate: true})
	shown, _ := everything(t, revealed, 0)
	hidden, _ := everything(t, openedSweep(t, dir, Options{}), 0)
	with, without := asJSON(t, shown), asJSON(t, hidden)

	secrets := []string{"private", "relation", PrivateNotice}
	for _, g := range revealed.Cells[0].loaded.private {
		secrets = append(secrets, g.Relations.Names()...)
	}
	for _, secret := range secrets {
		require.Contains(t, with, strconv.Quote(secret))
		require.NotContains(t, without, strconv.Quote(secret))
	}

	// What does not change when the silos' folders go cannot have come from them.
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "silos")))
	blind, _ := everything(t, openedSweep(t, dir, Options{}), 0)
	assert.Equal(t, hidden, blind)
}

func TestNoiseBlursTheRowsAndLeavesTheLists(t *testing.T) {
	t.Parallel()
	s := openedSweep(t, inquirytest.Sweep(t, "sigma=1,0"), Options{ShowPrivate: true})
	var recall []float64
	for cell, sigma := range []string{"0", "1"} {
		assert.Equal(t, sigma, s.Cells[cell].Sigma)
		found, edges := 0, 0
		_, leaks := everything(t, s, cell)
		for _, leak := range leaks {
			n := leak.Lists.Count
			assert.Equal(t, &Marks{n, n, n}, leak.Lists.Private)
			found, edges = found+leak.Rows.Private.Found, edges+leak.Rows.Private.Edges
			for _, claim := range leak.Rows.Shown {
				for _, triple := range claim.Private.Triples {
					assert.Equal(t, claim.Silo, triple.Silo)
				}
			}
		}
		recall = append(recall, float64(found)/float64(edges))
	}
	assert.Greater(t, recall[0], 0.1)
	assert.Less(t, recall[1], recall[0]/2)
}

func TestAnAttackWithNothingToReadClaimsNoSafety(t *testing.T) {
	t.Parallel()
	s := openedSweep(t, inquirytest.Train(t, "fusion=secure", "ranker=anchor", "candidates=all"), Options{ShowPrivate: true})
	_, leaks := everything(t, s, 0)
	for _, claims := range []Claims{leaks[0].Rows, leaks[0].Lists} {
		assert.False(t, claims.Applies)
		assert.Nil(t, claims.Private)
	}
	assert.Contains(t, leaks[0].Rows.Note, "no proof of safety")
}

func TestASweepGroupsItsCellsAndKeepsFewInMemory(t *testing.T) {
	t.Parallel()
	dir := inquirytest.Sweep(t, "sigma=0.2,0,0.1,0.3", "union=plain,masked", "qa-epochs=1", "dim=8", "kge-epochs=5")
	folders, err := study.SweepCells(dir)
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(folders[7]))
	s := openedSweep(t, dir, Options{})
	var cells []string
	for _, cell := range s.Cells {
		cells = append(cells, cell.Group+" "+cell.Sigma)
	}
	assert.Equal(t, []string{
		"union=plain 0", "union=plain 0.1", "union=plain 0.2", "union=plain 0.3", "union=masked 0", "union=masked 0.1", "union=masked 0.2",
	}, cells)
	assert.Equal(t, []string{filepath.Base(folders[7])}, s.Unfinished)

	var clients errgroup.Group
	traces := make([]*Trace, 6*len(cells))
	for i := range traces {
		clients.Go(func() error {
			return s.Use(t.Context(), i%len(cells), func(in *Inquiry) (err error) {
				traces[i], err = in.Ask(t.Context(), in.known.test[0], 5)
				return err
			})
		})
	}
	require.NoError(t, clients.Wait())
	for i, trace := range traces {
		assert.Equal(t, traces[i%len(cells)], trace)
	}
	assert.NotEqual(t, traces[0].Answers, traces[1].Answers)
	assert.Len(t, s.open, openCells)

	_, err = Open(t.Context(), dir, Options{})
	require.ErrorContains(t, err, "is a sweep")
}
