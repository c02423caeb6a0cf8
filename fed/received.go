package fed

import (
	"path/filepath"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/kge/private"
)

// This file reads back the lists that the server received from one silo.

func plainEdgesFile(silo string) string { return filepath.Join("edges", silo+".tsv") }
func namesFile(silo string) string      { return filepath.Join("names", silo+".txt") }

// EdgesFrom returns a silo's own edges from the server's View. There are none
// unless the plan's union is plain.
func (v *View) EdgesFrom(silo string) ([]graph.Edge, error) {
	if v.Plan.Union != "plain" {
		return nil, nil
	}
	return v.readEdges(plainEdgesFile(silo))
}

// EntitiesFrom returns the ids of the names that a silo sent, from the server's
// View. It sent none if the vocabulary is declared.
func (v *View) EntitiesFrom(silo string) ([]int32, error) {
	if v.Plan.Declared {
		return nil, nil
	}
	path := v.path(namesFile(silo))
	names, err := store.ReadLines(path)
	ids := make([]int32, len(names))
	for i, name := range names {
		var known bool
		if ids[i], known = v.Entities.ID(name); !known {
			return nil, input.Errorf("%s:%d: %q is not in the run's vocabulary", path, i+1, name)
		}
	}
	return ids, err
}

// Schema returns the triples that a silo could hold.
func (d Declaration) Schema(silo string) (private.Schema, error) { return d.schema(silo, nil) }
