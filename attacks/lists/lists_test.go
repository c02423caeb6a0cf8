package lists

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// The attacks get no files but through the server's View, and of that no triples.
func TestAttacksCannotReachTheTruth(t *testing.T) {
	const module = "github.com/fedpriv/fedpriv/"
	imports := []string{
		"cmp", "context", "maps", "math", "math/bits", "math/rand/v2", "slices",
		module + "attacks", module + "fed", module + "kge/graph", module + "matrix",
		module + "internal/input", module + "internal/kernel", module + "internal/learn", module + "internal/parallel",
	}
	allowed := map[string][]string{
		"fed":    {"View", "Plan", "Upload", "Declaration"},
		"view":   {"Plan", "Entities", "Edges", "EdgesFrom", "EntitiesFrom", "Upload"},
		"graph":  {"Edge", "NewEdge", "Neighbours", "NewNeighbours", "Triple"},
		"matrix": {"Matrix", "New"},
	}
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") })
	require.NotEmpty(t, paths)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			assert.Contains(t, imports, strings.Trim(spec.Path.Value, `"`), path)
			assert.Nil(t, spec.Name, "%s renames an import", path)
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if owner, ok := selector.X.(*ast.Ident); ok && allowed[owner.Name] != nil {
					assert.Contains(t, allowed[owner.Name], selector.Sel.Name, path)
				}
			}
		}
	}
}

func planOf(silos ...string) fed.Plan { return fed.Plan{Settings: fed.DefaultSettings(), Silos: silos} }

func TestEvidenceThatDoesNotFitIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Evidence){
		"give one for each silo": func(e *Evidence) { e.Names = [][]int32{{0}} },
		"edge 2, from 0 to 1":    func(e *Evidence) { e.Edges = append(e.Edges, e.Edges[0]) },
		"edge 2, from 1 to 3":    func(e *Evidence) { e.Edges = append(e.Edges, graph.NewEdge(1, 3)) },
		`silo "b" sent edges`:    func(e *Evidence) { e.Plain = [][]graph.Edge{nil, {graph.NewEdge(1, 2)}} },
		`silo "b" lists`:         func(e *Evidence) { e.Names = [][]int32{{0}, {3}} },
		"2 rows for 3 entities":  func(e *Evidence) { e.Uploads = []fed.Upload{{Model: "transe", Rows: matrix.New(2, 4)}} },
		`model "other"`:          func(e *Evidence) { e.Uploads = []fed.Upload{{Model: "other", Rows: matrix.New(3, 4)}} },
		"declares 0 entities":    func(e *Evidence) { e.Schema = new(fed.Declaration) },
	} {
		e := &Evidence{Plan: planOf("a", "b"), Entities: 3, Edges: []graph.Edge{graph.NewEdge(0, 1)}}
		spoil(e)
		_, err := Blind(t.Context(), e)
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryEdgeGetsOneHolderWhateverTheEvidence(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		e := &Evidence{Plan: planOf("a", "b"), Entities: rapid.IntRange(2, 12).Draw(t, "entities")}
		entity := rapid.Int32Range(0, int32(e.Entities)-1)
		for range rapid.IntRange(0, 40).Draw(t, "edges") {
			if a, b := entity.Draw(t, "a"), entity.Draw(t, "b"); a != b {
				e.Edges = graph.Union(e.Edges, []graph.Edge{graph.NewEdge(a, b)})
			}
		}
		e.Names = rapid.SliceOfN(rapid.SliceOf(entity), 2, 2).Draw(t, "names")
		model := rapid.SampledFrom(kge.Models()).Draw(t, "model")
		for range rapid.IntRange(0, 2).Draw(t, "uploads") {
			values := rapid.SliceOfN(rapid.Float32Range(-1, 1), 4*e.Entities, 4*e.Entities).Draw(t, "rows")
			e.Uploads = append(e.Uploads, fed.Upload{Model: model, Rows: matrix.Matrix{Rows: e.Entities, Cols: 4, Data: values}})
		}
		e.Plan.DP.Mechanism, e.Plan.DP.Epsilon = "rr", rapid.SampledFrom([]float64{0.01, 4, 1000}).Draw(t, "epsilon")
		e.Plan.Enrichment.Chains = make([]graph.Chain, 1)

		f, err := Blind(ctx, e)
		require.NoError(t, err)
		holders, err := Attribute(ctx, e)
		require.NoError(t, err)
		require.Len(t, slices.Concat(f.Triples...), len(e.Edges))
		belief := f.Belief()
		for silo, guesses := range f.Triples {
			for _, g := range guesses {
				edge, listed := e.index(g.Pair)
				require.True(t, listed)
				require.Equal(t, silo, holders[edge])
				require.Less(t, belief(attacks.Pair{}), belief(g.Pair))
			}
		}
	})
}

func TestOneHopSetsAreTheEdges(t *testing.T) {
	sets := Sets{{0, 1, 2}, {0, 1}, {0, 2, 3}, nil}
	assert.ElementsMatch(t, []attacks.Pair{{Head: 0, Tail: 1}, {Head: 0, Tail: 2}, {Head: 2, Tail: 3}}, sets.Unfold(t.Context(), []int{10}))
}
