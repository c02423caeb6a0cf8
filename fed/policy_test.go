package fed

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/matrix"
)

func sigma(value float64) func(*Plan) { return func(p *Plan) { p.Sigma.All = value } }

func TestPolicyCheck(t *testing.T) {
	lax, leastNoise := func(*Policy) {}, func(p *Policy) { p.MinSigma = new(0.1) }
	budget := func(p *Policy) { *p = budgetPolicy(p.Peers, 1) }
	noNames := func(p *Policy) { p.EntityNames = false }
	for i, c := range []struct {
		policy func(*Policy)
		plan   func(*Plan)
		want   string // empty if allowed
	}{
		{lax, func(p *Plan) { p.Silos = []string{"b", "a"} }, ""},
		{lax, func(p *Plan) { p.Silos = []string{"a"} }, "its policy expects"},
		{lax, func(p *Plan) { p.Silos = []string{"a", "c"} }, "its policy expects"},
		{func(p *Policy) { p.Fusions = []string{"secure"} }, unchanged, "fusion concat"},
		{func(p *Policy) { p.Unions = []string{"masked"} }, plainUnion, "union plain"},
		{func(p *Policy) { p.Unions, p.ExactNeighbours = nil, false }, noLists, ""},
		{budget, declared, "no guarantee"},
		{budget, guaranteed("rr", 1), ""},
		{lax, guaranteed("rr", 50), "sets no max-epsilon"},
		{leastNoise, sigma(0.1), ""},
		{leastNoise, sigma(0.09), "min-sigma is 0.1"},
		{leastNoise, func(p *Plan) { p.Sigma.Each = map[string]float64{"a": 0, "b": 1} }, "σ = 0,"},
		{leastNoise, func(p *Plan) { p.Sigma.All, p.PerturbAt = 1, "eval" }, "σ = 0,"},
		{func(p *Policy) { p.MinSigma, p.MinDim = new(0.1), 9 }, sigma(0.1), "min-dim is 9"},
		{lax, chains, "does not set chains"},
		{func(p *Policy) { p.Chains = true }, chains, ""},
		{func(p *Policy) { p.ExactNeighbours = false }, unchanged, "exact neighbour lists"},
		{func(p *Policy) { p.Alignment.PeerNames = 0 }, aligned, "entity alignment"},
		{noNames, unchanged, "the names of its entities"},
		{noNames, declared, ""},
		{noNames, aligned, ""},
	} {
		policy := laxPolicy([]string{"a", "b"})
		c.policy(&policy)
		require.NoError(t, policy.Validate(), i)
		if err := policy.check(planWith(2, c.plan), "a"); c.want == "" {
			require.NoError(t, err, i)
		} else {
			require.ErrorContains(t, err, c.want, i)
			require.ErrorAs(t, err, new(refusal), i)
			assert.True(t, input.Is(err), i)
		}
	}
}

func TestRefusalEndsTheRunBeforeAnythingIsSent(t *testing.T) {
	f := newFederation(t, 1)
	f.policy.MinSigma = new(0.1)
	d, heard := f.overhear()
	require.ErrorContains(t, d.err, "min-sigma is 0.1")
	assert.Empty(t, heard)

	f.rejoin = patience
	require.ErrorContains(t, f.deploy().err, "silo a: refused the plan")
	assert.NotContains(t, f.logged(), "starting again")
}

// upload deploys a run, and returns the rows that the server has of silo a.
func (f *federation) upload(changes ...func(*Plan)) (matrix.Matrix, error) {
	for _, change := range changes {
		change(&f.Plan)
	}
	d := f.deploy()
	if d.err != nil {
		return matrix.Matrix{}, d.err
	}
	upload, err := d.View.Upload("a")
	return upload.Rows, err
}

func (f *federation) mustUpload(changes ...func(*Plan)) matrix.Matrix {
	rows, err := f.upload(changes...)
	require.NoError(f.t, err)
	return rows
}

func (f *federation) forgetStages() {
	stages := filepath.Join(f.dirs[0], "stages")
	require.DirExists(f.t, stages)
	require.NoError(f.t, os.RemoveAll(stages))
}

func TestRepeatedRunsLeaveNothingToAverage(t *testing.T) {
	t.Parallel()
	const small, large = 0.01, 0.0125
	f := newFederation(t, 1, func(p *Plan) { p.KGE.Dim = 128 })
	clean, err := f.simulate().View.fusedRows()
	require.NoError(t, err)
	// noise is the root mean square by which the average of some releases misses the clean rows.
	noise := func(releases ...matrix.Matrix) (sum float64) {
		for i, value := range clean[0].Data {
			var miss float64
			for _, rows := range releases {
				miss += float64(rows.Data[i]-value) / float64(len(releases))
			}
			sum += miss * miss
		}
		return math.Sqrt(sum / float64(len(clean[0].Data)))
	}
	first := f.mustUpload(sigma(small))
	assert.InEpsilon(t, small, noise(first), 0.05)
	assert.Equal(t, first, f.mustUpload())
	f.forgetStages()
	assert.Equal(t, first, f.mustUpload())

	// Independent draws would average to 0.8 of the smaller σ, and one draw scaled up to 1.125.
	second := f.mustUpload(sigma(large))
	assert.InEpsilon(t, large, noise(second), 0.05)
	assert.InDelta(t, math.Sqrt(1+(large*large/(small*small)-1)/4), noise(first, second)/noise(first), 0.02)
	assert.Equal(t, second, f.mustUpload())

	for _, change := range []func(*Plan){sigma(small / 2), sigma(0), func(p *Plan) { p.Sigma.All, p.KGE.Epochs = large, 4 }} {
		_, err = f.upload(change)
		require.ErrorContains(t, err, "releases (1) are used up")
	}

	// A release that is allowed must not rescale the first one's draw, which would cancel.
	f.policy.Releases, f.Plan.KGE.Epochs = 2, 3
	third := f.mustUpload(sigma(small / 2))
	assert.InEpsilon(t, math.Hypot(small, small/2)/2, noise(first, third), 0.05)
}

func TestBudgetIsChargedOnceAndKept(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"rr", "sgd"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			f := newFederation(t, 1, guaranteed(mechanism, 2), plainUnion, func(p *Plan) { p.DP.SGD.Steps = 1 })
			f.policy = budgetPolicy(f.Plan.Silos, 7)
			spent := func() (epsilon float64) {
				l, err := openLedger(f.dirs[0], dp.Secret{})
				assert.NoError(t, err)
				for _, cost := range l.Spent {
					epsilon += cost.Epsilon
				}
				return epsilon
			}
			var spentAtRelease []float64
			f.tap = func(_ string, fromSilo bool, m *wire.Message) {
				if fromSilo && (m.GetEdges() != nil || m.GetRows() != nil) {
					spentAtRelease = append(spentAtRelease, spent())
				}
			}
			first := f.mustUpload()
			assert.Equal(t, first, f.mustUpload(func(p *Plan) { p.QA.Hidden1++ }))
			assert.NotEqual(t, first, f.mustUpload(guaranteed(mechanism, 3)))
			f.forgetStages()
			assert.NotEqual(t, first, f.mustUpload(guaranteed(mechanism, 2)))
			f.forgetStages()
			_, err := f.upload()
			require.ErrorContains(t, err, "bring its total to 9")
			assert.Equal(t, []float64{2, 2, 2, 2, 5, 5, 7, 7}, spentAtRelease)
			assert.Equal(t, 7.0, spent())
		})
	}
}

func TestSpendingNeedsRoomInDeltaAndALedgerOnDisk(t *testing.T) {
	k := &keeper{policy: new(budgetPolicy(nil, 10)), dir: t.TempDir(), ledger: new(ledger)}
	var labels []string
	draw := func(label string) error { labels = append(labels, label); return nil }
	require.NoError(t, k.spend(Guarantee{1, 6e-6}, draw))
	require.ErrorAs(t, k.spend(Guarantee{1, 6e-6}, draw), new(refusal))
	require.NoError(t, k.spend(Guarantee{1, 0}, draw))
	assert.Equal(t, []string{"0", "1"}, labels)

	k.dir = filepath.Join(k.dir, ledgerName) // a file, in which nothing can be written
	require.Error(t, k.spend(Guarantee{1, 0}, draw))
}

func TestChangedTriplesAreReleasedOnlyInANewEdition(t *testing.T) {
	f := newFederation(t, 1, guaranteed("rr", 5))
	f.policy = budgetPolicy(f.Plan.Silos, 10)
	first := f.mustUpload()
	f.silos[0].Facts = f.silos[0].Facts[30:]
	assert.Equal(t, first, f.mustUpload())
	f.policy.Edition++
	assert.NotEqual(t, first, f.mustUpload())
	f.policy.Edition++
	require.ErrorContains(t, f.deploy().err, "bring its total to 15")
}

func TestNoBudgetHoldsAfterARunWithoutGuarantee(t *testing.T) {
	f := newFederation(t, 1)
	require.NoError(t, f.deploy().err)
	route := Route{Credentials: f.ofSilos[0], dial: unreachable}
	_, err := f.silos[0].Join(t.Context(), route, budgetPolicy(f.Plan.Silos, 1), f.dirs[0])
	require.ErrorContains(t, err, "records a run with no guarantee")
}

func unreachable(context.Context, string) (net.Conn, error) { return nil, net.ErrClosed }

func TestOneStateServesOneProcess(t *testing.T) {
	f := newFederation(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	var second error
	route := Route{Address: "server", ServerName: "server", Credentials: f.ofSilos[0], dial: unreachable}
	holder := route
	holder.Patience = Patience{Wait: patience, Log: func(string) {
		_, second = f.silos[0].Join(ctx, route, f.policy, f.dirs[0])
		cancel()
	}}
	_, err := f.silos[0].Join(ctx, holder, f.policy, f.dirs[0])
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorContains(t, second, "in use by another process")
	require.NoError(t, f.deploy().err, "the lock outlived its holder")
}

func TestASilosOwnErrorStaysWithIt(t *testing.T) {
	f := newFederation(t, 1, declared, noLists)
	f.silos[0].Imported = &Imported{[]string{"a private name"}, matrix.New(1, 8)}
	d, heard := f.overhear()
	require.ErrorContains(t, d.siloErrs[0], "a private name")
	require.ErrorContains(t, d.err, "silo a: the connection ended")
	assert.NotRegexp(t, "private|imported", fmt.Sprint(d.err, f.logged(), heard))
}

func TestNoSecretIsInAnyMessage(t *testing.T) {
	t.Parallel()
	for _, change := range []func(*Plan){sigma(0.1), fusion("mean"), fusion("secure"), aligned, guaranteed("rr", 1)} {
		f := newFederation(t, 2, change)
		if f.Plan.guarantee() != nil {
			f.policy = budgetPolicy(f.Plan.Silos, 1)
		}
		var traffic []byte
		f.tap = func(_ string, _ bool, m *wire.Message) {
			encoded, err := proto.Marshal(m)
			traffic = append(traffic, encoded...)
			assert.NoError(t, err)
		}
		require.NoError(t, f.deploy().err)
		require.Equal(t, !f.Plan.Align, bytes.Contains(traffic, []byte(person(59))))

		own := f.silos[0].Secret
		forbidden := [][]byte{[]byte("seed"), []byte("relation-0")}
		for _, secret := range []dp.Secret{f.Secret, own, own.Derive("embedding"), own.Derive("alignment"), own.Derive("columns")} {
			text, err := secret.MarshalText()
			require.NoError(t, err)
			forbidden = append(forbidden, secret[:], text)
		}
		for i, text := range forbidden {
			assert.False(t, bytes.Contains(traffic, text), i)
		}
	}
}
