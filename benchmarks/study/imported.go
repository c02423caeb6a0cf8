package study

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/matrix"
)

// importRows gives silos the rows that the NAME=FILE settings name.
func importRows(settings []string, silos []*fed.Silo) error {
	for _, text := range settings {
		name, file, err := cutNamed("embeddings", text)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(silos, func(s *fed.Silo) bool { return s.Name == name })
		if i < 0 || silos[i].Imported != nil {
			return input.Errorf("embeddings is %q; name each silo of the run at most once, and no other", text)
		}
		if silos[i].Imported, err = readImported(file); err != nil {
			return err
		}
	}
	return nil
}

// readImported reads a file of one matrix, and the names of its rows: from the
// file of the same name that ends in .txt, or else from entities.txt beside it.
func readImported(path string) (*fed.Imported, error) {
	tensors, err := matrix.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(tensors) != 1 {
		return nil, input.Errorf("%s holds the matrices %q; save the entity rows alone, as real numbers", path, slices.Sorted(maps.Keys(tensors)))
	}
	list := strings.TrimSuffix(path, filepath.Ext(path)) + ".txt"
	if shared := filepath.Join(filepath.Dir(path), "entities.txt"); !exists(list) && exists(shared) {
		list = shared
	}
	entities, err := dataset.ReadEntities(list)
	if err != nil {
		return nil, input.Errorf("%w; it should name the rows of %s, one entity a line", err, path)
	}
	imported := &fed.Imported{Rows: slices.Collect(maps.Values(tensors))[0]}
	if len(entities) != imported.Rows.Rows {
		return nil, input.Errorf("%s has %d rows and %s names %d entities; list one name for each row, in order", path, imported.Rows.Rows, list, len(entities))
	}
	for _, entity := range entities {
		imported.Names = append(imported.Names, entity.Name)
	}
	return imported, nil
}
