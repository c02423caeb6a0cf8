package dp

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/testenv"
)

func epsilonOf(t require.TestingT, a Accountant, delta float64, events ...Event) float64 {
	epsilon, err := a.Epsilon(delta, events...)
	require.NoError(t, err)
	return epsilon
}

func TestAnalyticReferenceValues(t *testing.T) {
	for _, c := range []struct{ epsilon, delta, sigma float64 }{
		{0.5, 1e-5, 7.031827}, {1, 1e-5, 3.730632}, {1, 1e-6, 4.224679}, {8, 1e-6, 0.652935}, {10, 1e-5, 0.499889},
	} {
		sigma, err := AnalyticSigma(c.epsilon, c.delta)
		require.NoError(t, err)
		assert.InDelta(t, c.sigma, sigma, 5e-7)

		epsilon, err := AnalyticEpsilon(c.sigma, c.delta)
		require.NoError(t, err)
		assert.InEpsilon(t, c.epsilon, epsilon, 2e-6)
	}
}

func TestGooglesRenyiDivergences(t *testing.T) {
	for order, want := range map[float64]float64{5: 2.18075656e-3, 50: 2.38460375e-2, 100: 167.416308} {
		got, err := RDP.Divergence(order, Gaussian{2.5, 0.01, 50})
		require.NoError(t, err)
		assert.InEpsilon(t, want, got, 1e-8)
	}
}

func TestGooglesDelta(t *testing.T) {
	delta, err := PLD.Delta(1, Gaussian{0.5, 0.2, 3})
	require.NoError(t, err)
	assert.InDelta(t, 0.15594, delta, 1e-3)
}

func TestOpacusEpsilon(t *testing.T) {
	// Opacus adds an error margin of 0.01 to its estimate.
	assert.InDelta(t, 6.7774-0.01, epsilonOf(t, PLD, 1e-5, Gaussian{1.5, 0.04, 2249}), 0.005)
}

func TestPartOfGooglesGrid(t *testing.T) { checkGrid(t, 7) }

func TestAllOfGooglesGrid(t *testing.T) {
	testenv.Real(t)
	checkGrid(t, 1)
}

// checkGrid compares with every stride-th row from benchmarks/peers/dp_reference.py.
func checkGrid(t *testing.T, stride int) {
	file, err := os.Open("testdata/dp_accounting.csv")
	require.NoError(t, err)
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.NoError(t, file.Close())
	require.Greater(t, len(rows), 200)

	for i := 1; i < len(rows); i += stride {
		row := rows[i]
		cell := func(column int) float64 {
			value, err := strconv.ParseFloat(row[column], 64)
			require.NoError(t, err)
			return value
		}
		events := []Event{Gaussian{cell(0), cell(1), int(cell(2))}}
		if pure := cell(3); pure > 0 {
			events = append(events, Pure{pure})
		}
		delta, optimistic, pessimistic, googlesRDP := cell(4), cell(5), cell(6), cell(7)

		pld := epsilonOf(t, PLD, delta, events...)
		assert.GreaterOrEqual(t, pld, optimistic, "PLD at %v", row)
		assert.LessOrEqual(t, pld, 1.01*pessimistic, "PLD at %v", row)
		// Over many steps the optimistic bound is weak, so this is the stricter
		// floor. The millionth allows for dp_accounting's round-off.
		assert.GreaterOrEqual(t, pld, 0.99*pessimistic-1e-6, "PLD at %v", row)

		rdp := epsilonOf(t, RDP, delta, events...)
		assert.GreaterOrEqual(t, rdp, pld, "RDP at %v", row)
		if !math.IsNaN(googlesRDP) && googlesRDP > 0 {
			assert.LessOrEqual(t, rdp, 1.001*googlesRDP, "RDP at %v", row)
		}
	}
}

func BenchmarkEpsilon(b *testing.B) {
	for name, a := range map[string]Accountant{"pld": PLD, "rdp": RDP} {
		for _, g := range []Gaussian{{1.5, 0.04, 2249}, {1.1, 256.0 / 60000, 14063}, {0.8, 0.001, 10000}} {
			b.Run(name+"/steps="+strconv.Itoa(g.Steps), func(b *testing.B) {
				for b.Loop() {
					epsilonOf(b, a, 1e-5, g)
				}
			})
		}
	}
}

func BenchmarkCalibrate(b *testing.B) {
	for b.Loop() {
		_, err := Calibrate(PLD, 8, 1e-5, 0.04, 2249)
		require.NoError(b, err)
	}
}
