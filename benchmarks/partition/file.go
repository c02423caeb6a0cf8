package partition

import (
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

//go:embed presets/*.yaml
var presets embed.FS

const (
	planFormat = 1
	shape      = `write a line for each silo, such as "crews: [captained_by, navigated_by]" or "other: rest"`
)

// Presets returns the names of the built-in partitions, sorted.
func Presets() []string {
	files, _ := presets.ReadDir("presets") // The compiler has checked that it exists.
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

func loadPlan(spec string) (*plan, error) {
	var document yaml.Node
	p := &plan{source: spec}
	text, err := presets.ReadFile("presets/" + spec + ".yaml")
	if p.preset = err == nil; p.preset {
		err = store.ParseYAML(text, &document)
	} else {
		err = store.ReadYAML(spec, &document)
	}
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return nil, input.Errorf("partition is %q; give a number of silos, a YAML file or one of %s (%w)", spec, strings.Join(Presets(), ", "), err)
	} else if err != nil {
		return nil, input.Errorf("%w; %s", err, shape)
	}
	return p, p.parse(document.Content[0])
}

// parse works on nodes, which keep the order of the silos, their lines, and
// names such as 1e3 or 007 as they were written.
func (p *plan) parse(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return p.errorf(root.Line, "expected silos and their relations; %s", shape)
	}
	names := make(nameSet)
	for pair := range slices.Chunk(root.Content, 2) {
		name, relations := pair[0], pair[1]
		if format, err := strconv.Atoi(relations.Value); name.Value == "format" && err == nil {
			if err := store.CheckFormat(p.source, format, planFormat); err != nil {
				return err
			}
			continue
		}
		if err := names.add(name.Value); err != nil {
			return p.errorf(name.Line, "%w", err)
		}
		if err := p.addSilo(name, relations); err != nil {
			return err
		}
	}
	if len(p.silos) == 0 {
		return p.errorf(0, "there are no silos; %s", shape)
	}
	return nil
}

func (p *plan) addSilo(name, relations *yaml.Node) error {
	silo := len(p.silos)
	p.silos = append(p.silos, entry{name.Value, name.Line, silo})
	if relations.Kind == yaml.ScalarNode && relations.Value == "rest" {
		if p.rest != nil {
			return p.errorf(name.Line, "silos %q and %q both take the rest; list the relations of one", p.rest.text, name.Value)
		}
		p.rest = new(p.silos[silo])
		return nil
	}
	items := []*yaml.Node{relations}
	if relations.Kind == yaml.SequenceNode {
		items = relations.Content
	}
	for _, item := range items {
		text := strings.TrimSpace(item.Value)
		if item.Kind != yaml.ScalarNode || text == "" {
			return p.errorf(item.Line, "silo %q needs a list of relations; %s", name.Value, shape)
		}
		p.claims = append(p.claims, entry{text, item.Line, silo})
	}
	return nil
}
