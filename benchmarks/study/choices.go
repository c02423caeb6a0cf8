package study

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// Choices are settings as a user gave them: by name, each with its values as
// text. More than one value makes a sweep. "preset" names other choices, which
// all the rest override.
type Choices map[string][]string

const (
	presetName   = "preset"
	configFormat = 1
	maxCells     = 10_000
)

//go:embed presets/*.yaml
var presets embed.FS

func fieldsByName(s *Settings) map[string]Field {
	fields := map[string]Field{}
	for _, f := range Fields(s) {
		fields[f.Name] = f
	}
	return fields
}

// Add adds a flag's value. Commas separate a sweep's values, except within the
// name of a file or a σ for each silo.
func (c Choices) Add(name, text string) {
	f := fieldsByName(new(Settings))[name]
	if f.path == "always" || f.path == "named" || name == "sigma" && strings.Contains(text, "=") || f.path == "maybe" && exists(text) {
		c[name] = append(c[name], text)
		return
	}
	for value := range strings.SplitSeq(text, ",") {
		c[name] = append(c[name], strings.TrimSpace(value))
	}
}

// Over returns the choices of base, overridden by those of c.
func (c Choices) Over(base Choices) Choices {
	merged := Choices{}
	maps.Copy(merged, base)
	// The two ways to name a graph exclude each other, so the later replaces the earlier whole.
	if c["silo"] != nil {
		delete(merged, "graph")
		delete(merged, "partition")
	} else if c["graph"] != nil {
		delete(merged, "silo")
	}
	maps.Copy(merged, c)
	return merged
}

// ReadConfig reads a YAML file of settings. Paths in it are relative to its folder.
func ReadConfig(path string) (Choices, error) {
	var choices Choices
	if err := store.ReadYAML(path, &choices); err != nil {
		return nil, err
	}
	fields := fieldsByName(new(Settings))
	for name, values := range choices {
		for i, value := range values {
			values[i] = fields[name].anchored(value, filepath.Dir(path))
		}
	}
	return choices, nil
}

// UnmarshalYAML reads a mapping of settings, each a value or a list of values.
func (c *Choices) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return errors.New("expected lines of the form NAME: VALUE")
	}
	*c = Choices{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if err := c.addNode(key.Value, value); err != nil {
			// Any other kind of error would be put on the mapping's first line.
			return &yaml.LoadErrors{Errors: []*yaml.LoadError{{Message: err.Error(), Mark: yaml.Mark{Line: key.Line}}}}
		}
	}
	return nil
}

func (c Choices) addNode(name string, node *yaml.Node) error {
	if name == "format" {
		var format int
		if node.Decode(&format) != nil {
			return fmt.Errorf("format is %q; give a whole number", node.Value)
		}
		return store.CheckFormat("it", format, configFormat)
	}
	field, known := fieldsByName(new(Settings))[name]
	switch {
	case !known && name != presetName:
		return fmt.Errorf("%q is not a setting; `fedpriv train --help` lists them", name)
	case c[name] != nil:
		return fmt.Errorf("%s is set twice; keep one", name)
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		var pairs []string
		for pair := range slices.Chunk(item.Content, 2) {
			pairs = append(pairs, pair[0].Value+"="+pair[len(pair)-1].Value)
		}
		switch {
		case known && field.isDecimal() && decimalComma.MatchString(item.Value):
			return fmt.Errorf("%s is %q; write decimals with a point, and several values as [a, b]", name, item.Value)
		case item.Kind == yaml.ScalarNode && item.Tag != "!!null":
			c.Add(name, item.Value)
		case item.Kind == yaml.MappingNode && field.path == "named":
			c[name] = append(c[name], pairs...)
		case item.Kind == yaml.MappingNode && name == "sigma":
			c.Add(name, strings.Join(pairs, ","))
		default:
			return fmt.Errorf("%s needs a value or a list of values", name)
		}
	}
	if c[name] == nil {
		return fmt.Errorf("%s has no value; give one, or remove the line", name)
	}
	for _, text := range c[name] {
		if known {
			if err := field.set(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// anchored returns a value with the file that it names, if any, taken relative to dir.
func (f Field) anchored(value, dir string) string {
	prefix, file := "", value
	if name, rest, ok := strings.Cut(value, "="); ok && f.path == "named" {
		prefix, file = name+"=", rest
	}
	// A bare word is a preset even if a folder happens to have its name.
	isPreset := f.path == "maybe" && (!strings.ContainsAny(file, "./") || !exists(filepath.Join(dir, file)))
	if f.path == "" || file == "" || filepath.IsAbs(file) || isPreset {
		return value
	}
	return prefix + filepath.Join(dir, file)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// One resolves choices that hold one value each.
func (c Choices) One() (Settings, error) {
	if varied := c.varied(); len(varied) > 0 {
		return Settings{}, input.Errorf("%s has several values (%q); give one, with a point for decimals, or use `fedpriv sweep`",
			varied[0], c[varied[0]])
	}
	s := DefaultSettings()
	if c["embeddings"] != nil && c["kge"] == nil {
		return s, input.Errorf("embeddings needs --kge, the model that made the rows: attacks that took them for another's would miss their leak")
	}
	if c[presetName] != nil {
		text, err := presets.ReadFile("presets/" + c[presetName][0] + ".yaml")
		if err != nil {
			return s, input.OneOf(presetName, c[presetName][0], "paper", "hardened")
		}
		var preset Choices
		if err := store.ParseYAML(text, &preset); err != nil {
			return s, err
		}
		c = c.Over(preset)
		delete(c, presetName)
	}
	fields := fieldsByName(&s)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		field, known := fields[name]
		if !known {
			return s, input.Errorf("%q is not a setting", name)
		}
		for _, text := range c[name] {
			if err := field.set(text); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// varied names the settings with several values, those that are costly to change first.
func (c Choices) varied() []string {
	order := []string{"seed", presetName}
	for _, f := range Fields(new(Settings)) {
		if !f.isList() && f.Name != "seed" && f.Name != "sigma" {
			order = append(order, f.Name)
		}
	}
	return slices.DeleteFunc(append(order, "sigma"), func(name string) bool { return len(c[name]) < 2 })
}

// cells returns every combination of the values, each as choices of one value.
// A sweep of ε also gets its ceiling: the same cells with no mechanism.
func (c Choices) cells() ([]Choices, error) {
	mechanisms := slices.DeleteFunc(slices.Clone(c["dp"]), func(name string) bool { return name == "none" })
	if c["epsilon"] == nil || len(mechanisms) == 0 && (c["dp"] != nil || c[presetName] == nil) {
		return c.product()
	}
	ceilings, err := Choices{"dp": {"none"}, "epsilon": {"0"}}.Over(c).product()
	if err != nil {
		return nil, err
	}
	if len(mechanisms) > 0 {
		c = Choices{"dp": mechanisms}.Over(c)
	}
	private, err := c.product()
	return append(private, ceilings...), err
}

func (c Choices) product() ([]Choices, error) {
	cells := []Choices{c}
	for _, name := range c.varied() {
		if len(cells)*len(c[name]) > maxCells {
			return nil, input.Errorf("the sweep has more than %d cells; give fewer values", maxCells)
		}
		var product []Choices
		for _, cell := range cells {
			for _, value := range c[name] {
				product = append(product, Choices{name: {value}}.Over(cell))
			}
		}
		cells = product
	}
	return cells, nil
}

// absolute returns the settings with every file named from the root, so that
// they mean the same in any folder.
func (s Settings) absolute() (Settings, error) {
	dir, err := os.Getwd()
	for _, f := range Fields(&s) {
		values := []string{f.String()}
		if f.isList() {
			values = f.value.Interface().([]string)
			f.value.SetZero()
		}
		for _, value := range values {
			if f.path != "" && err == nil {
				err = f.set(f.anchored(value, dir))
			}
		}
	}
	return s, err
}

func (s Settings) writeConfig(path string) error {
	return store.WriteYAML(path, struct {
		Format   int `yaml:"format"`
		Settings `yaml:",inline"`
	}{configFormat, s})
}
