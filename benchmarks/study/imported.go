package study

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/matrix"
)

// importRows gives silos the rows that the NAME=FILE settings name.
func (s Settings) importRows(silos ...*fed.Silo) error {
	for _, text := range s.Embeddings {
		name, file, err := cutNamed("embeddings", text)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(silos, func(silo *fed.Silo) bool { return silo.Name == name })
		if i < 0 || silos[i].Imported != nil {
			return input.Errorf("embeddings is %q; name each silo of the run at most once, and no other", text)
		}
		if silos[i].Imported, err = readImported(file, ""); err != nil {
			return err
		}
		if err := splitComplex(silos[i].Imported.Rows, s.Pipeline.KGE.Model, s.Layout); err != nil {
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

// splitComplex puts real parts first. The layout has no default, since the wrong one would hide the leak.
func splitComplex(rows matrix.Matrix, model, layout string) error {
	if kge.ModelNamed(model).Width(1) == 1 {
		return nil
	}
	if layout != "interleaved" && layout != "halves" {
		return input.Errorf("%s has complex rows; give --layout interleaved (re, im, re, im…, as PyKEEN stores them) or --layout halves (all real parts first)", model)
	}
	if layout == "halves" || rows.Cols%2 != 0 { // the attacks refuse an odd width
		return nil
	}
	mixed, half := make([]float32, rows.Cols), rows.Cols/2
	for i := range rows.Rows {
		row := rows.Row(i)
		copy(mixed, row)
		for j := range half {
			row[j], row[half+j] = mixed[2*j], mixed[2*j+1]
		}
	}
	return nil
}

// importCaveat goes with every attack on rows that were made elsewhere.
func importCaveat(model string) string {
	return "Rows made elsewhere were read as " + model + "'s. If they are another model's, or in another layout, these figures are too low."
}
