package fed

import (
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// Imported are rows that were made elsewhere, one for each name.
type Imported struct {
	Names []string
	Rows  matrix.Matrix
}

// arrangeImported puts imported rows in the vocabulary's order. Every entity of
// the silo's own needs one. Any other without one gets a random direction, as
// it would in training, and not a zero that would mark it.
func (s *Silo) arrangeImported(entities *graph.Vocabulary) (matrix.Matrix, error) {
	rows, given := matrix.New(entities.Len(), s.Imported.Rows.Cols), make([]bool, entities.Len())
	if !finite(s.Imported.Rows.Data) {
		return rows, input.Errorf("the imported rows hold NaN or infinity")
	}
	for i, name := range s.Imported.Names {
		id, known := entities.ID(name)
		if !known {
			return rows, input.Errorf("the imported rows include %q, which no silo has; remove its row, or declare it with --entities", name)
		}
		copy(rows.Row(int(id)), s.Imported.Rows.Row(i))
		given[id] = true
	}
	own, random := graph.Entities(s.Facts), learn.Fork(s.Secret.Derive("absent rows").Rand())
	for id, name := range entities.Names() {
		switch {
		case given[id]:
		case own.Has(name):
			return rows, input.Errorf("the imported rows lack %q, which is in this silo's triples; add its row", name)
		default:
			learn.Uniform(rows.Row(id), 1, random)
			kernel.Normalize(rows.Row(id))
		}
	}
	return rows, nil
}
