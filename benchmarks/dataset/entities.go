package dataset

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

var entitySchema = &schema{
	separators: []string{"\t"},
	titles:     titles([]string{"name", "names", "entity", "entities"}, []string{"types", "type"}),
	required:   []string{"name", "types"},
	width:      1,
}

// ReadEntities returns a declared vocabulary in the file's order. A line holds
// a name, and optionally a tab and its types, separated by tabs or commas.
func ReadEntities(path string) ([]graph.Entity, error) {
	return read(path, "entities", parseEntities)
}

func parseEntities(f file) ([]graph.Entity, error) {
	t, err := newTable(f, entitySchema)
	if err != nil {
		return nil, err
	}
	otherColumns := t.header != nil && !slices.Equal(t.header, t.required)
	if otherColumns || len(t.first) == 1 && isCSVHeader(t.first[0]) {
		return nil, f.errorf(max(t.headerLine, t.firstLine), "expected a name, a tab and its types; save just those two columns, tab-separated")
	}
	if t.first.width() == 1 && mayBeListTitle(t.first[0]) {
		return nil, f.errorf(t.firstLine, "%q may be a header or an entity; delete it, or put a header above it: name, a tab and types", t.first[0])
	}
	if err := f.checkCount(graph.MaxEntities, "entities", t.headerLine); err != nil {
		return nil, err
	}
	var entities []graph.Entity
	lines := make(map[string]int)
	err = t.each(func(line int, r row) error {
		name, err := parseName("name", r[0])
		if err != nil {
			return err
		}
		if first, repeated := lines[name]; repeated {
			return fmt.Errorf("%q is on line %d too; list it once, with all its types", name, first)
		}
		lines[name] = line
		types, err := parseNames("type", strings.Split(strings.Join(r[1:], ","), ","))
		entities = append(entities, graph.Entity{Name: name, Types: types})
		return err
	})
	if err != nil {
		return nil, err
	}
	return entities, nil
}

func mayBeListTitle(name string) bool { return entitySchema.column(name) == "name" }

// isCSVHeader reports whether a lone field is the header of a file with another
// separator, every line of which would otherwise pass for a name.
func isCSVHeader(field string) bool {
	return slices.ContainsFunc(graphSchema.separators, func(separator string) bool {
		return entitySchema.isHeader(row{}.split(field, separator))
	})
}

// WriteEntities writes a vocabulary as [ReadEntities] reads it.
func WriteEntities(w io.Writer, entities []graph.Entity) error {
	out := bufio.NewWriter(w)
	if len(entities) > 0 && (isCSVHeader(entities[0].Name) || mayBeListTitle(entities[0].Name)) {
		row(entitySchema.required).write(out)
	}
	for _, entity := range entities {
		if slices.ContainsFunc(entity.Types, func(t string) bool { return strings.Contains(t, ",") }) {
			return input.Errorf("a type of %q holds a comma, which separates types; rename the type", entity.Name)
		}
		if err := cmp.Or(checkWritable(entity.Name), checkWritable(entity.Types...)); err != nil {
			return err
		}
		r := row{entity.Name, strings.Join(entity.Types, ",")}
		if entitySchema.isHeader(r) {
			r[1] += "," // The same types, but no longer a title.
		}
		r[:r.width()].write(out)
	}
	return out.Flush()
}
