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
		if silos[i].Imported, err = readImported(file, ""); err != nil {
			return err
		}
	}
	return nil
}

// readImported reads the one matrix of a file that has a row for each name in a
// list. Unless named, the list is the file's twin that ends in .txt, or else
// entities.txt beside it.
func readImported(path, list string) (*fed.Imported, error) {
	tensors, err := matrix.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if list == "" {
		list = strings.TrimSuffix(path, filepath.Ext(path)) + ".txt"
		if shared := filepath.Join(filepath.Dir(path), "entities.txt"); !exists(list) && exists(shared) {
			list = shared
		}
	}
	names, err := dataset.ReadRowNames(list)
	if err != nil {
		return nil, input.Errorf("%w; it should name the rows of %s, one entity a line", err, path)
	}
	fitting := slices.DeleteFunc(slices.Sorted(maps.Keys(tensors)), func(key string) bool { return tensors[key].Rows != len(names) })
	switch {
	case len(fitting) == 1:
		return &fed.Imported{Names: names, Rows: tensors[fitting[0]]}, nil
	case len(tensors) == 0:
		return nil, input.Errorf("%s holds no matrix of real numbers; save complex rows as reals, two for each number", path)
	case len(tensors) == 1:
		rows := slices.Collect(maps.Values(tensors))[0].Rows
		return nil, input.Errorf("%s has %d rows and %s names %d entities; list one name for each row, in order", path, rows, list, len(names))
	}
	return nil, input.Errorf("%s holds the matrices %q, of which %d have a row for each of the %d entities; save the entity rows alone",
		path, slices.Sorted(maps.Keys(tensors)), len(fitting), len(names))
}
