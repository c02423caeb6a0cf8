package partition

import (
	"bytes"
	"embed"
	"errors"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fedpriv/fedpriv/internal/input"
)

//go:embed presets/*.yaml
var presets embed.FS

const (
	maxFile = 16 << 20
	shape   = `write a line for each silo, such as "crews: [captained_by, navigated_by]" or "other: rest"`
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
	if text, err := presets.ReadFile("presets/" + spec + ".yaml"); err == nil {
		p := &plan{source: spec, preset: true}
		return p, p.parse(text)
	}
	text, err := readFile(spec)
	if err != nil {
		return nil, input.Errorf("partition is %q; give a number of silos, a YAML file or one of %s (%w)", spec, strings.Join(Presets(), ", "), err)
	}
	if len(text) > maxFile {
		return nil, input.Errorf("%s is larger than %d MiB, too large for a partition; %s", spec, maxFile>>20, shape)
	}
	p := &plan{source: spec}
	return p, p.parse(text)
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // Only read.
	return io.ReadAll(io.LimitReader(f, maxFile+1))
}

// parse works on nodes, which keep the order of the silos, their lines, and
// names such as 1e3 or null as they were written.
func (p *plan) parse(text []byte) error {
	names := make(nameSet)
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return p.errorf(0, "%w; %s", err, shape)
		}
		root := document.Content[0]
		if root.Kind != yaml.MappingNode && root.Tag != "!!null" {
			return p.errorf(root.Line, "expected silos and their relations; %s", shape)
		}
		for i := 0; i+1 < len(root.Content); i += 2 {
			name, relations := root.Content[i], root.Content[i+1]
			if err := names.add(name.Value); err != nil {
				return p.errorf(name.Line, "%w", err)
			}
			if err := p.addSilo(name, relations); err != nil {
				return err
			}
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
