package attacks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/kge"
)

// An attack must have no way to the truth or to a silo's seed: no files, no
// scoring, no silo, and no graph but the triples that it is handed.
func TestAttacksCannotReachTheTruth(t *testing.T) {
	const module = "github.com/fedpriv/fedpriv/"
	imports := []string{
		"cmp", "context", "errors", "maps", "math", "math/rand/v2", "slices", "sort", "sync",
		"gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/stat",
		module + "fed", module + "kge/graph", module + "matrix",
		module + "internal/input", module + "internal/kernel", module + "internal/learn", module + "internal/parallel",
	}
	onlyName := map[string]string{"fed": "Upload", "graph": "Triple"}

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
				if pkg, ok := selector.X.(*ast.Ident); ok && onlyName[pkg.Name] != "" {
					assert.Equal(t, onlyName[pkg.Name], selector.Sel.Name, path)
				}
			}
		}
	}
}

func TestEveryModelHasAGeometry(t *testing.T) {
	assert.Equal(t, kge.Models(), slices.Sorted(maps.Keys(geometries)))
}

func TestEveryAttackIsDeclaredInFull(t *testing.T) {
	names := make(map[string]bool)
	for _, a := range All() {
		assert.False(t, names[a.Name], "two attacks are named %q", a.Name)
		names[a.Name] = true
		assert.NotEqual(t, a.Membership == nil, a.Reconstruct == nil, "%q must set one function", a.Name)
		assert.True(t, a.Knowledge == None || a.Knowledge == Triples && a.Membership != nil, a.Name)
	}
}
