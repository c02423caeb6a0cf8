package union

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// testedPerClass edges with one holder, and as many with two, are classified.
const testedPerClass = 10_000

func TestWeightsHideHowManySilosHoldAnEdge(t *testing.T) {
	// Six standard errors of the Mann-Whitney statistic, or 0.0245. A classifier
	// that knows nothing strays so far from 0.5 twice in a billion runs.
	const n = testedPerClass
	noise := 6 * math.Sqrt((2*n+1.0)/(12*n*n))

	assert.InDelta(t, 0.5, holdersAUC(t, Masked{}.Silo), noise)
	assert.InDelta(t, 1, holdersAUC(t, weighing(func() uint64 { return 1 }).silo), 1e-9, "without weights")
	assert.Greater(t, holdersAUC(t, weighing(func() uint64 { return rand.Uint64() >> 8 }).silo), 0.5+noise,
		"with weights that are random but do not fill the field")
}

type weighing func() uint64

func (w weighing) Uint64() uint64 { return w() }

func (w weighing) silo(p Params, session *securesum.Session, edges []graph.Edge) (rounds.Responder, error) {
	return newMaskedSilo(p, session, edges, w)
}

// holdersAUC runs a union, trains naive Bayes on the bytes of half the weights
// that the server decodes, and scores it on the other half.
func holdersAUC(t *testing.T, newSilo siloMaker) float64 {
	p := Params{Entities: 5000, Silos: 3, Capacity: 4 * testedPerClass}
	lists := make([][]graph.Edge, p.Silos)
	holders, training := map[graph.Edge]int{}, map[graph.Edge]bool{}
	for i, edge := range distinctEdges(p.Entities, p.Capacity) {
		holders[edge], training[edge] = 1+i%2, i < p.Capacity/2
		for h := range holders[edge] {
			silo := (i + h) % p.Silos
			lists[silo] = append(lists[silo], edge)
		}
	}
	sum, err := sumTables(p, startSilos(t, newSilo, p, lists...))
	require.NoError(t, err)
	entries, err := sum.peel()
	require.NoError(t, err)

	var counts [2][8][256]float64
	for _, e := range entries {
		if training[e.edge] {
			for b := range 8 {
				counts[holders[e.edge]-1][b][byte(e.weight>>(8*b))]++
			}
		}
	}
	var scores []float64
	var shared []bool
	for _, e := range entries {
		if training[e.edge] {
			continue
		}
		score := 0.0
		for b := range 8 {
			value := byte(e.weight >> (8 * b))
			score += math.Log((counts[1][b][value] + 1) / (counts[0][b][value] + 1))
		}
		scores, shared = append(scores, score), append(shared, holders[e.edge] == 2)
	}
	require.Len(t, scores, 2*testedPerClass)
	stat.SortWeightedLabeled(scores, shared, nil)
	tpr, fpr, _ := stat.ROC(nil, scores, shared, nil)
	auc := integrate.Trapezoidal(fpr, tpr)
	t.Logf("AUC %.4f", auc)
	return auc
}
