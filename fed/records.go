package fed

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// This file is how a View stores lists: edges, triples, and some entities' rows.

const (
	unionFile     = "neighbours.tsv"
	triplesFile   = "triples.tsv"
	relationsFile = "relations.txt"
)

// keepIDs stores rows of ids, separated by tabs.
func keepIDs[T any](path string, items []T, ids func(T) []int32) error {
	lines := make([]string, len(items))
	var line []byte
	for i, item := range items {
		line = line[:0]
		for _, id := range ids(item) {
			line = append(strconv.AppendInt(line, int64(id), 10), '\t')
		}
		lines[i] = string(line[:len(line)-1])
	}
	return store.WriteLines(path, lines)
}

// readIDs reads what keepIDs stored. Column i must be below limits[i].
func readIDs[T any](path string, limits []int, item func(ids []int32) T) ([]T, error) {
	lines, err := store.ReadLines(path)
	items, ids := make([]T, len(lines)), make([]int32, len(limits))
	for i, line := range lines {
		for column, limit := range limits {
			var field string
			field, line, _ = strings.Cut(line, "\t")
			id, err := strconv.Atoi(field)
			if err != nil || id < 0 || id >= limit {
				return nil, input.Errorf("%s:%d: %q is not an id below %d", path, i+1, field, limit)
			}
			ids[column] = int32(id)
		}
		items[i] = item(ids)
	}
	return items, err
}

func (v *View) keepEdges(name string, edges []graph.Edge) error {
	return keepIDs(v.path(name), edges, func(e graph.Edge) []int32 {
		a, b := e.Ends()
		return []int32{a, b}
	})
}

// Edges returns the united neighbour pairs from the server's View; none if the plan asked for none.
func (v *View) Edges() ([]graph.Edge, error) { return v.readEdges(unionFile) }

func (v *View) readEdges(name string) ([]graph.Edge, error) {
	if !v.Plan.QA.NeedsNeighbours() {
		return nil, nil
	}
	return readIDs(v.path(name), []int{v.Entities.Len(), v.Entities.Len()}, func(ids []int32) graph.Edge { return graph.NewEdge(ids[0], ids[1]) })
}

func (v *View) keepTriples(g *graph.Graph) error {
	return cmp.Or(
		store.WriteLines(v.path(relationsFile), g.Relations.Names()),
		keepIDs(v.path(triplesFile), g.Triples, func(t graph.Triple) []int32 { return []int32{t.Head, t.Relation, t.Tail} }),
	)
}

// Triples returns the base triples from a silo's View. The server's has none.
func (v *View) Triples() (*graph.Graph, error) {
	relations, err := store.ReadLines(v.path(relationsFile))
	if err != nil {
		return nil, err
	}
	triples, err := readIDs(v.path(triplesFile), []int{v.Entities.Len(), len(relations), v.Entities.Len()}, func(ids []int32) graph.Triple {
		return graph.Triple{Head: ids[0], Relation: ids[1], Tail: ids[2]}
	})
	return &graph.Graph{Entities: v.Entities, Relations: graph.NewVocabulary(relations), Triples: triples}, err
}

// keepSome stores some entities' rows, with their names beside them.
func (v *View) keepSome(base string, ids []int32, rows matrix.Matrix) error {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = v.Entities.Names()[id]
	}
	return cmp.Or(store.WriteLines(v.path(base+".txt"), names), store.WriteTensors(v.path(base+".safetensors"), store.Tensors{rowsKey: rows}))
}

// applySome writes what keepSome stored into a whole matrix.
func (v *View) applySome(base string, whole matrix.Matrix) error {
	names, err := store.ReadLines(v.path(base + ".txt"))
	tensors, errRows := matrix.ReadFile(v.path(base + ".safetensors"))
	if err := cmp.Or(err, errRows); err != nil {
		return err
	}
	for i, name := range names {
		id, _ := v.Entities.ID(name)
		copy(whole.Row(int(id)), tensors[rowsKey].Row(i))
	}
	return nil
}
