package sums

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These attacks, and the insider's that build on them, must have no way to the
// truth, to a seed or to the neighbour lists: only the View that they are handed.
func TestAttacksCannotReachTheTruth(t *testing.T) {
	imports := []string{
		"cmp", "context", "maps", "math", "slices",
		"attacks", "attacks/lists", "attacks/sums", "fed", "kge/graph", "matrix", "internal/kernel", "internal/learn", "internal/parallel",
	}
	onlyNames := map[string][]string{"fed": {"View", "Plan", "Round", "Returned"}, "matrix": {"Matrix", "New"}, "lists": {"Blind", "Evidence", "Finding"}, "server": {"Plan", "Entities", "Rounds", "EntitiesFrom"}}
	for _, pattern := range []string{"*.go", "../insider/*.go"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			for _, spec := range file.Imports {
				assert.Contains(t, imports, strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/fedpriv/fedpriv/"), path)
				assert.Nil(t, spec.Name, "%s renames an import", path)
			}
			for node := range ast.Preorder(file) {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					if owner, ok := selector.X.(*ast.Ident); ok && onlyNames[owner.Name] != nil {
						assert.Contains(t, onlyNames[owner.Name], selector.Sel.Name, path)
					}
				}
			}
		}
	}
}
