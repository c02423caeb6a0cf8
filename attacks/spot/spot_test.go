package spot

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// The attacker must have no way to the coins or to a secret: no files, no dp and no silo.
func TestSpottingCannotReachTheTruth(t *testing.T) {
	const module = "github.com/fedpriv/fedpriv/"
	pkg, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	assert.Subset(t, []string{
		"cmp", "math", "slices", "gonum.org/v1/gonum/stat",
		module + "fed", module + "kge/graph", module + "matrix", module + "internal/kernel",
	}, pkg.Imports)

	allowed := map[string][]string{"fed": {"Plan", "Disclosure"}, "graph": {"NewEdge"}, "matrix": {"Matrix"}}
	for _, path := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ImportSpec:
				assert.Nil(t, node.Name, "%s renames an import", path)
			case *ast.SelectorExpr:
				if from, ok := node.X.(*ast.Ident); ok && allowed[from.Name] != nil {
					assert.Contains(t, allowed[from.Name], node.Sel.Name, path)
				}
			}
		}
	}
}

func TestFitsFindASecretRelation(t *testing.T) {
	const pairs, width = 2000, 64
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(row []float32) {
		for i := range row {
			row[i] = float32(random.NormFloat64())
		}
	}
	secret := make([]float32, width)
	draw(secret)
	for name, relate := range map[string]func(tail, head, relation []float32){
		"translation": func(tail, head, relation []float32) { kernel.Combine(tail, 1, head, 3, relation) },
		"product":     kernel.Mul,
		"rotation":    kernel.ComplexMul,
	} {
		rows, canaries := matrix.New(2*pairs, width), make([]Canary, pairs)
		head := make([]float32, width)
		for i := range canaries {
			canaries[i] = Canary{int32(i), int32(pairs + i)}
			draw(head)
			copy(rows.Row(i), head)
			if i%2 == 1 { // left out, so its tail is another head's
				draw(head)
			}
			relate(rows.Row(pairs+i), head, secret)
		}
		wrong := 0
		for i, fit := range fits(rows, name == "rotation", canaries) {
			if (fit > 0) != (i%2 == 0) {
				wrong++
			}
		}
		assert.Less(t, wrong, pairs/50, name)
	}
}

func TestShrinkingKeepsOnlyWhatErrorCannotExplain(t *testing.T) {
	for squaredError, want := range map[float32][]float32{0: {3, 1, 1, -1}, 2: {2.5, 1.5, 0.5, -0.5}, 5: {2, 2, 0, 0}} {
		relation := []float32{3, 1, 1, -1}
		shrink(relation, 2, squaredError)
		assert.Equal(t, want, relation)
	}
}
