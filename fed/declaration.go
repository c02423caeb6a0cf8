package fed

import (
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/kge/private"
)

// A Declaration is what is public about a graph: which triples there could be.
// A guarantee is among the graphs that fit it.
type Declaration struct {
	Entities  []graph.Entity
	Relations map[string]Signature
}

// A Signature says who owns a relation, and the types of entity that it may
// link. No types means any entity.
type Signature struct {
	Silo  string   `yaml:"silo"`
	Heads []string `yaml:"heads,omitempty,flow"`
	Tails []string `yaml:"tails,omitempty,flow"`
}

// Vocabulary returns the declared entities' names.
func (d Declaration) Vocabulary() *graph.Vocabulary {
	names := make([]string, len(d.Entities))
	for i, entity := range d.Entities {
		names[i] = entity.Name
	}
	return graph.NewVocabulary(names)
}

// schema returns the triples that a silo could hold, once it is sure that they include the facts.
func (d Declaration) schema(silo string, facts []graph.Fact) (schema private.Schema, err error) {
	schema.Entities = d.Vocabulary()
	members := map[string][]int32{}
	for _, entity := range d.Entities {
		id, _ := schema.Entities.ID(entity.Name)
		for _, kind := range entity.Types {
			members[kind] = append(members[kind], id)
		}
	}
	ofTypes := func(relation string, types []string) (ids []int32) {
		for _, kind := range types {
			if ids = append(ids, members[kind]...); members[kind] == nil {
				err = input.Errorf("relation %q is declared with type %q, which no declared entity has; correct one of the two files", relation, kind)
			}
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Relations)) {
		if signature := d.Relations[name]; signature.Silo == silo {
			schema.Relations = append(schema.Relations, private.Relation{Name: name, Heads: ofTypes(name, signature.Heads), Tails: ofTypes(name, signature.Tails)})
		}
	}
	for _, name := range graph.Relations(facts).Names() {
		if d.Relations[name].Silo != silo {
			return schema, input.Errorf("relation %q is not declared for this silo; a guarantee needs every relation and its silo in the file that --relations names", name)
		}
	}
	return schema, err
}
