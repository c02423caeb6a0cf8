package attacks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/kge"
)

const module = "github.com/fedpriv/fedpriv/"

// allowed lists what an attack may import. Where it gives names, only those may be used.
var allowed = map[string][]string{
	"cmp": nil, "context": nil, "embed": {}, "encoding/json": nil, "errors": nil, "iter": nil, "maps": nil, "math": nil, "math/bits": nil,
	"math/rand/v2": nil, "slices": nil, "sort": nil, "strconv": nil, "strings": nil, "sync": nil,
	"fmt":                    {"Errorf", "Sprint", "Sprintf"},
	"gonum.org/v1/gonum/mat": nil, "gonum.org/v1/gonum/stat": nil,

	module + "fed":             {"Declaration", "Disclosure", "Plan", "Returned", "Round", "Signature", "Tally", "Upload", "View"},
	module + "kge/graph":       {"Chain", "Edge", "EdgesOf", "Entity", "Neighbours", "NewEdge", "NewNeighbours", "Rules", "Triple", "Union", "Vocabulary"},
	module + "matrix":          {"Matrix", "New"},
	module + "internal/input":  {"Errorf"},
	module + "internal/kernel": nil, module + "internal/learn": nil, module + "internal/parallel": nil,
}

// trespasses returns the ways to the truth or to a silo's seed that a file has:
// files, scoring, a silo, noise, or a graph other than the triples that it is handed.
func trespasses(file *ast.File) (found []string) {
	names := make(map[string][]string)
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		only, known := allowed[imported]
		isAttack := strings.HasPrefix(imported+"/", module+"attacks/") && !strings.HasPrefix(imported+"/", module+"attacks/score/")
		if !known && !isAttack || spec.Name != nil && spec.Name.Name != "_" {
			found = append(found, "import "+imported)
		}
		names[path.Base(imported)] = only
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if pkg, ok := node.X.(*ast.Ident); ok && names[pkg.Name] != nil && !slices.Contains(names[pkg.Name], node.Sel.Name) {
				found = append(found, pkg.Name+"."+node.Sel.Name)
			}
		case *ast.CallExpr: // View.Triples, which takes no argument
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Triples" && len(node.Args) == 0 {
				found = append(found, "Triples()")
			}
		}
	}
	return found
}

func TestAttacksCannotReachTheTruth(t *testing.T) {
	files := 0
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if name == "score" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if files++; err == nil {
			assert.Empty(t, trespasses(file), name)
		}
		return err
	}))
	assert.Positive(t, files)
}

func TestEveryTrespassIsNoticed(t *testing.T) {
	for _, source := range []string{
		`import "os"`,
		`import "` + module + `dp"`,
		`import "` + module + `attacks/score"`,
		`import f "` + module + `fed"`,
		`import "` + module + `fed"; var _ fed.Silo`,
		`import "` + module + `fed"; var _, _ = fed.OpenView("")`,
		`import "` + module + `matrix"; var _, _ = matrix.ReadFile("")`,
		`import "` + module + `fed"; func _(v *fed.View) { v.Triples() }`,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; "+source, parser.SkipObjectResolution)
		require.NoError(t, err)
		assert.Len(t, trespasses(file), 1, source)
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
		takesTriples := bit(a.Membership != nil) + bit(a.Attribute != nil) + bit(a.Presence != nil)
		assert.Equal(t, float32(1), takesTriples+bit(a.Reconstruct != nil)+bit(a.Triples != nil), "%q must set one function", a.Name)
		assert.True(t, a.Knowledge == None || a.Knowledge == Triples && takesTriples > 0, a.Name)
	}
}
