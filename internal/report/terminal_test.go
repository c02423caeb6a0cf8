package report

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTable(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Table(&out, [][]string{{"σ", "name"}, {"a\tb", "c"}}))
	assert.Equal(t, "σ     name\na\\tb  c\n", out.String())
}

func ExampleSummary() {
	cell := func(sigma, seed string, mrr, tpr float64) Cell {
		return Cell{
			Settings: []Setting{{"kge", "transe"}, {"sigma", sigma}}, Seed: seed,
			Test: Accuracy{Questions: 100, MRR: mrr, Hits1: 0.6}, Floor: 0.16, EdgesExposed: 1,
			Attacks: []Attack{{Silo: "cast", TPR01: &tpr}},
		}
	}
	study := Study{Cells: []Cell{
		cell("0.3", "1", 0.72, 0.0002), cell("0", "1", 0.80, 1),
		cell("0.3", "2", 0.73, 0.0002), cell("0", "2", 0.81, 1),
	}}
	if err := Summary(os.Stdout, study); err != nil {
		fmt.Println(err)
	}
	// Output:
	// σ    Test MRR       Hits@1  No-graph MRR  TPR at 0.1% FPR (rows)  Edges in lists
	// 0    0.805 ± 0.064  0.600   0.160         1.000                   1.000
	// 0.3  0.725 ± 0.064  0.600   0.160         0.0002                  1.000
	//
	// Simulation: noise drawn from a seed can be regenerated, and so removed.
	// Means over 2 seeds, with 95% Student t intervals.
	// Each figure from the rows is that of the server's strongest attack on the worst silo, taken per seed.
	// Edges in lists is the share of true edges in the server's neighbour lists, whatever σ is.
	// Perturbation has no ε and gives no guarantee. An attack that finds nothing proves nothing.
}
