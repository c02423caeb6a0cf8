package dataset

import (
	"fmt"
	"slices"
	"strconv"
)

// numberedSchema is that of PyKEEN's entity_to_id.tsv.gz.
var numberedSchema = &schema{
	separators: []string{"\t", ","},
	titles:     titles([]string{"id"}, []string{"label"}),
	required:   []string{"id", "label"},
	width:      2,
}

// ReadRowNames returns the entity of each row of a matrix. The file lists them
// in order as [ReadEntities] reads it, or has the columns id and label.
func ReadRowNames(path string) ([]string, error) {
	return read(path, "entities", parseRowNames)
}

func parseRowNames(f file) (names []string, err error) {
	if t, err := newTable(f, numberedSchema); err == nil && t.header != nil {
		return parseNumbered(t)
	}
	entities, err := parseEntities(f)
	for _, entity := range entities {
		names = append(names, entity.Name)
	}
	return names, err
}

func parseNumbered(t *table) ([]string, error) {
	count := 0
	for range t.rows() {
		count++
	}
	names, seen := make([]string, count), make(map[string]bool, count)
	return names, t.each(func(_ int, r row) error {
		if err := t.checkWidth(r, t.header); err != nil {
			return err
		}
		text := r[slices.Index(t.header, "id")]
		id, err := strconv.Atoi(text)
		if err != nil || id < 0 || id >= count || names[id] != "" {
			return fmt.Errorf("the id is %q; number the %d rows from 0, each once", text, count)
		}
		if names[id], err = parseName("label", r[slices.Index(t.header, "label")]); err == nil && seen[names[id]] {
			err = fmt.Errorf("%q names two rows; give each row a name of its own", names[id])
		}
		seen[names[id]] = true
		return err
	})
}
