package study

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

const (
	entitiesName    = "entities.tsv"
	relationsName   = "relations.yaml"
	relationsFormat = 1
)

type relationsFile struct {
	Format    int                      `yaml:"format"`
	Relations map[string]fed.Signature `yaml:"relations"`
}

func (d Data) relationsFile() string {
	if beside := filepath.Join(filepath.Dir(d.Entities), relationsName); d.Relations == "" && d.Entities != "" && exists(beside) {
		return beside
	}
	return d.Relations
}

// Declaration reads what is declared public. Without a file of relations, a
// partition that lists them by name declares them, with no types.
func (d Data) Declaration() (declared fed.Declaration, err error) {
	if d.Entities == "" {
		if d.Relations != "" {
			err = input.Errorf("relations gives types to a declared vocabulary; name that with --entities")
		}
		return declared, err
	}
	if declared.Entities, err = dataset.ReadEntities(d.Entities); err != nil {
		return declared, err
	}
	if path := d.relationsFile(); path != "" {
		file := relationsFile{Format: relationsFormat}
		if err := store.ReadYAML(path, &file); err != nil {
			return declared, err
		}
		declared.Relations = file.Relations
		return declared, store.CheckFormat(path, file.Format, relationsFormat)
	}
	declared.Relations = map[string]fed.Signature{}
	for relation, silo := range partition.Owners(d.Partition) {
		declared.Relations[relation] = fed.Signature{Silo: silo}
	}
	return declared, nil
}

// declaration returns the corpus's own if it has types, and otherwise reads one
// off the triples, for a benchmark to assume public. An entity's types are then
// the roles that it plays, such as "head of directed_by".
func (c *Corpus) declaration() fed.Declaration {
	types := map[string][]string{}
	for _, entity := range c.Declared.Entities {
		if entity.Types != nil {
			types[entity.Name] = entity.Types
		}
	}
	typed := len(types) > 0
	d := fed.Declaration{Relations: map[string]fed.Signature{}}
	untyped := map[[2]string]bool{} // a relation's side that an entity with no type stands on
	for _, silo := range c.Silos {
		for _, fact := range silo.Facts {
			signature := d.Relations[fact.Relation]
			signature.Silo = silo.Name
			for _, side := range []struct {
				role, entity string
				types        *[]string
			}{{"head", fact.Head, &signature.Heads}, {"tail", fact.Tail, &signature.Tails}} {
				own := types[side.entity]
				if !typed {
					own = []string{side.role + " of " + strings.ReplaceAll(fact.Relation, ",", "_")}
					types[side.entity] = with(types[side.entity], own[0])
				}
				if key := [2]string{fact.Relation, side.role}; own == nil || untyped[key] {
					untyped[key], *side.types = true, nil
				} else if !slices.ContainsFunc(own, func(kind string) bool { return slices.Contains(*side.types, kind) }) {
					*side.types = with(*side.types, own[0])
				}
			}
			d.Relations[fact.Relation] = signature
		}
	}
	for _, name := range c.vocabulary().Names() {
		d.Entities = append(d.Entities, graph.Entity{Name: name, Types: types[name]})
	}
	return d
}

// with adds a string to a sorted set.
func with(set []string, item string) []string {
	if i, found := slices.BinarySearch(set, item); !found {
		return slices.Insert(set, i, item)
	}
	return set
}

func writeDeclaration(dir string, d fed.Declaration) error {
	return errors.Join(
		store.Write(filepath.Join(dir, entitiesName), func(w io.Writer) error { return dataset.WriteEntities(w, d.Entities) }),
		store.WriteYAML(filepath.Join(dir, relationsName), relationsFile{relationsFormat, d.Relations}),
	)
}
