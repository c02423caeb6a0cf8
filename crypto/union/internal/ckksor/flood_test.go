package ckksor

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/union/internal/bloom"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// decrypted returns the products as the server sees them, before any rounding,
// and an encoder that is precise enough to show their error.
func decrypted(t *testing.T, flooded bool, vectors ...[]uint64) ([]*rlwe.Plaintext, *ckks.Encoder) {
	p, silos := newSilos(t, vectors...)
	scheme, err := newScheme(p)
	require.NoError(t, err)
	if !flooded {
		for i, vector := range vectors {
			silos[i] = (&silo{scheme: scheme, vector: vector, flood: func(*ring.Ring, ring.Poly) {}}).responder()
		}
	}
	s := server{scheme: scheme, exchange: rounds.Local(silos...)}
	products := make([]*rlwe.Plaintext, p.blocks())
	require.NoError(t, s.run(func(i int, product *rlwe.Plaintext) error {
		products[i] = product
		return nil
	}))
	return products, ckks.NewEncoder(s.ckks, 128)
}

// coefficients returns a polynomial's coefficients, centred on zero.
func coefficients(r *ring.Ring, poly ring.Poly) []*big.Int {
	r.INTT(poly, poly)
	integers := make([]*big.Int, slots)
	for i := range integers {
		integers[i] = new(big.Int)
	}
	r.PolyToBigintCentered(poly, 1, integers)
	return integers
}

func approximate(integers []*big.Int) []float64 {
	values := make([]float64, len(integers))
	for i, integer := range integers {
		values[i], _ = integer.Float64()
	}
	return values
}

// Distance rests on this. A few set bits keep the error near its worst case,
// yet give the encoder something to get wrong.
func TestErrorIsAsSmallAsDerived(t *testing.T) {
	for _, count := range []int{1, 3, MaxSilos} {
		vectors := make([][]uint64, count)
		want := slices.Repeat([]float64{1}, slots)
		for silo := range vectors {
			vectors[silo] = make([]uint64, blockWords)
			for range 20 {
				bit := rand.IntN(slots)
				vectors[silo][bit/64] |= 1 << (bit % 64)
				want[bit] = 0
			}
		}
		products, encoder := decrypted(t, false, vectors...)
		exact := products[0].CopyNew()
		require.NoError(t, encoder.Encode(want, exact))
		r := encoder.GetParameters().RingQ().AtLevel(productLevel)
		r.Sub(products[0].Value, exact.Value, exact.Value)
		errs := approximate(coefficients(r, exact.Value))
		assert.InEpsilon(t, errorDeviation(count), stat.StdDev(errs, nil), 0.1, "%d silos", count)
		assert.Less(t, floats.Norm(errs, 1)/slots, errorDeviation(count), "%d silos", count)
	}
}

func TestFloodingFillsItsRange(t *testing.T) {
	s, err := newScheme(Params{Silos: 1})
	require.NoError(t, err)
	r := s.productRing()
	noise := r.NewPoly()
	flood(r, noise)
	integers := coefficients(r, noise)
	values := approximate(integers)
	slices.Sort(values)
	for i, value := range values {
		// By the DKW inequality, chance exceeds this less than once in 10¹² runs.
		require.InDelta(t, float64(i)/slots, value/0x1p66+0.5, 0.03)
	}
	// A sampler that scales up a short random number leaves the low bits empty.
	var odd float64
	for _, integer := range integers {
		odd += float64(integer.Bit(0))
	}
	assert.InDelta(t, 0.5, odd/slots, 0.03)
}

// An edge's slots are zero, and each factor's error survives only where all the
// other factors are one: so a second holder makes those slots quieter.
func TestFloodingHidesHowManySilosHoldAnEdge(t *testing.T) {
	const entities, each = 60, 400
	var edges []graph.Edge
	for a := range int32(entities) {
		for b := range a {
			edges = append(edges, graph.NewEdge(a, b))
		}
	}
	rand.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	once, twice := edges[:each], edges[each:2*each]
	layout := bloom.NewLayout(entities, 2*each)

	auc := func(flooded bool) float64 {
		products, encoder := decrypted(t, flooded, layout.Filter(edges[:2*each]), layout.Filter(twice), layout.Filter(nil))
		values := make([]float64, len(products)*slots)
		require.NoError(t, forEach(len(products), func(i int) error {
			return encoder.Decode(products[i], values[i*slots:(i+1)*slots])
		}))
		energies := func(edges []graph.Edge) []float64 {
			sums := make([]float64, len(edges))
			for e := range edges {
				for i, word := range layout.Filter(edges[e : e+1]) {
					for ; word != 0; word &= word - 1 {
						value := values[64*i+bits.TrailingZeros64(word)]
						sums[e] += value * value
					}
				}
			}
			return sums
		}
		var louder float64
		quiet := energies(twice)
		for _, a := range energies(once) {
			for _, b := range quiet {
				if a > b {
					louder++
				}
			}
		}
		return louder / (each * each)
	}

	// Five standard errors of the Mann–Whitney statistic, 0.10: chance alone
	// exceeds it less than once in a million runs.
	noise := 5 * math.Sqrt((2*each+1)/(12.0*each*each))
	with, without := auc(true), auc(false)
	t.Logf("AUC %.3f with flooding, %.3f without", with, without)
	assert.InDelta(t, 0.5, with, noise)
	assert.Greater(t, without, 0.5+noise)
}
