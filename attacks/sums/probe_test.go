package sums

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// A probe has a hidden vector of zeros, so its query is the bias plus the topic's
// row. Two probes differ by row[topic] − row[first] times every row, and as many
// such differences as a joint row is wide fix all the rows, up to a rotation.
func TestAServerThatProbesGetsTheJointRows(t *testing.T) {
	const silos, width, entities = 3, 8, 200
	random, config := rand.New(rand.NewPCG(1, 2)), qa.DefaultConfig()
	joint := matrix.New(entities, silos*width)
	var columns []*qa.Columns
	for silo := range silos {
		rows := matrix.New(entities, width)
		learn.Uniform(rows.Data, 1, random)
		for i := range entities {
			kernel.Normalize(rows.Row(i))
			copy(joint.Row(i)[silo*width:], rows.Row(i))
		}
		columns = append(columns, qa.NewColumns("columns", config, rows, random))
	}

	// worstError returns how far the products of any two rows, as worked out from so many probes, are from the truth.
	worstError := func(probes int) (worst float64) {
		q := qa.Queries{Hidden: matrix.New(probes, config.Hidden2)}
		for topic := range int32(probes) {
			q.Topics = append(q.Topics, topic)
		}
		sum := matrix.New(probes, entities)
		for _, silo := range columns {
			kernel.Axpy(1, silo.Score(q).Dots, sum.Data)
		}

		// With D the differences of topics' rows, the server has D·rowsᵀ, and among its columns D·Dᵀ.
		n := probes - 1
		images, gram := mat.NewDense(n, entities, nil), mat.NewDense(n, n, nil)
		images.Apply(func(i, e int, _ float64) float64 { return float64(sum.Row(i + 1)[e] - sum.Row(0)[e]) }, images)
		gram.Apply(func(i, j int, _ float64) float64 { return images.At(i, j+1) - images.At(i, 0) }, gram)
		var solved, products mat.Dense
		require.NoError(t, solved.Solve(gram, images))
		products.Mul(images.T(), &solved)
		for a := range entities {
			for b := range entities {
				miss := products.At(a, b) - float64(kernel.Dot(joint.Row(a), joint.Row(b)))
				worst = max(worst, miss, -miss)
			}
		}
		return worst
	}
	assert.Less(t, worstError(silos*width+1), 0.01)
	assert.Greater(t, worstError(silos*width), 0.1, "one probe fewer leaves a direction unseen")
}
