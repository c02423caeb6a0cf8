// Package study runs federations on one machine and measures them.
//
// [Train] makes one run, [Attack] attacks it, and [Sweep] does both over a grid
// of settings and writes the report. Start from [DefaultSettings], or resolve
// flags and config files through [Choices].
package study

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Settings say everything about one run. A field's yaml tag is its name as a
// flag and in a config file. Its path tag says that it names a file: "always",
// "maybe" (or else a preset), or "named" (NAME=FILE).
type Settings struct {
	Data     Data         `yaml:",inline"`
	Pipeline fed.Settings `yaml:",inline"`

	Seed        *uint64  `yaml:"seed,omitempty" help:"fixes all randomness, noise included, which makes the run a simulation"`
	Secrets     string   `yaml:"secrets,omitempty" path:"always" help:"silos folder of an earlier run, whose randomness is repeated"`
	Embeddings  []string `yaml:"embeddings,omitempty" path:"named" help:"NAME=FILE: a silo's rows made elsewhere (.safetensors or .npy), with their entity list in FILE's .txt twin"`
	Layout      string   `yaml:"layout,omitempty" help:"of the complex rows in --embeddings: interleaved (PyKEEN's) or halves (real parts first)"`
	Missing     float64  `yaml:"missing" help:"share of each silo's triples that is left out"`
	Misaligned  float64  `yaml:"misaligned" help:"share of each silo's entities that it files under another's name"`
	OnlySilo    string   `yaml:"only-silo,omitempty" help:"use this silo alone (the local-only baseline)"`
	TargetHits3 float64  `yaml:"target-hits3" help:"report the bytes moved until dev Hits@3 first reached this"`
}

// Data says where the graph and the questions are.
type Data struct {
	Graph     string   `yaml:"graph,omitempty" path:"always" help:"file of all triples, which --partition splits"`
	Partition string   `yaml:"partition,omitempty" path:"maybe" help:"a preset such as metaqa-3, a number of silos, or a YAML file"`
	Silos     []string `yaml:"silo,omitempty" path:"named" help:"NAME=FILE: one silo's triples; give it once for each silo"`
	Entities  string   `yaml:"entities,omitempty" path:"always" help:"file that declares a public vocabulary"`
	Relations string   `yaml:"relations,omitempty" path:"always" help:"YAML file that declares each relation's silo and entity types; relations.yaml beside --entities if not given"`
	Train     string   `yaml:"train,omitempty" path:"always" help:"file of training questions"`
	Dev       string   `yaml:"dev,omitempty" path:"always" help:"file of questions for early stopping; carved from --train if not given"`
	Test      string   `yaml:"test,omitempty" path:"always" help:"file of questions to score; carved from --train if not given"`
	Holdout   float64  `yaml:"holdout" help:"share of the training questions in a carved dev or test set"`
	SplitSeed uint64   `yaml:"split-seed" help:"picks the carved questions"`
	Synthetic bool     `yaml:"synthetic,omitempty" help:"label every figure as measured on made-up data"`
}

// DefaultSettings returns every default. The data has still to be named.
func DefaultSettings() Settings {
	return Settings{Data: Data{Holdout: 0.1}, Pipeline: fed.DefaultSettings(), TargetHits3: 0.7}
}

// Validate names every setting that is out of range or at odds with another.
// Whether the data is all named is for [Data.Load] to say.
func (s Settings) Validate() error {
	var conflict error
	switch guaranteed := s.Pipeline.DP.Mechanism != "none"; {
	case s.Pipeline.Enrich == "pooled" && s.Data.Graph == "":
		conflict = input.Errorf("enrich pooled joins triples across silos, so it needs --graph; with --silo, use enrich local")
	case guaranteed && s.Data.Entities == "":
		conflict = input.Errorf("a vocabulary that is read off the triples would void ε; declare one with --entities (`fedpriv data split` writes one)")
	case guaranteed && s.Data.Partition != "1" && s.Data.Partition != "" && strings.Trim(s.Data.Partition, "+0123456789") == "":
		conflict = input.Errorf("a number of silos is balanced by counting the triples, which would void ε; name a preset or a file, or use --silo")
	case guaranteed && (s.Missing > 0 || s.Misaligned > 0):
		conflict = input.Errorf("missing and misaligned pick by counting the triples, which would void ε; leave them at 0")
	}
	return errors.Join(s.Pipeline.Validate(), conflict,
		input.Range("holdout", s.Data.Holdout, 0.001, 0.45),
		input.Range("missing", s.Missing, 0, 0.99),
		input.Range("misaligned", s.Misaligned, 0, 1),
		input.Range("target-hits3", s.TargetHits3, 0, 1),
	)
}

func (d Data) validate() error {
	switch {
	case d.Graph == "" && len(d.Silos) == 0:
		return input.Errorf("no graph is named; give --graph FILE --partition P, or --silo NAME=FILE for each silo")
	case len(d.Silos) > 0 && (d.Graph != "" || d.Partition != ""):
		return input.Errorf("give --graph with --partition, or --silo, and not both")
	case d.Graph != "" && d.Partition == "":
		return input.Errorf("--graph needs --partition: a preset such as metaqa-3, a number of silos, or a YAML file")
	}
	return nil
}

// A Field is one setting, bound to the struct that holds it.
type Field struct {
	Name, Help string
	path       string
	value      reflect.Value
}

// Fields lists the settings in a struct such as *Settings or *Data, in order.
func Fields(settings any) []Field {
	var fields []Field
	for field, value := range reflect.ValueOf(settings).Elem().Fields() {
		if name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); option == "inline" {
			fields = append(fields, Fields(value.Addr().Interface())...)
		} else {
			fields = append(fields, Field{name, field.Tag.Get("help"), field.Tag.Get("path"), value})
		}
	}
	return fields
}

// IsSwitch reports whether the setting is true or false.
func (f Field) IsSwitch() bool { return f.value.Kind() == reflect.Bool }

// isList reports whether several values make one setting, and not a sweep.
func (f Field) isList() bool { return f.value.Kind() == reflect.Slice }

// String returns the setting's value as it would be typed; "" if it has none.
func (f Field) String() string {
	if !f.value.IsValid() {
		return ""
	}
	switch value := f.value.Interface().(type) {
	case []string:
		return strings.Join(value, " ")
	case *uint64:
		if value == nil {
			return ""
		}
		return fmt.Sprint(*value)
	default:
		return fmt.Sprint(value)
	}
}

// In a sweep, 0,05 would otherwise be the two values 0 and 5.
var decimalComma, afterDecimalComma = regexp.MustCompile(`^\d+,\d+$`), regexp.MustCompile(`^0\d`)

// isDecimal reports whether the setting is a number that need not be whole, or σ.
func (f Field) isDecimal() bool {
	return f.value.Kind() == reflect.Float64 || f.value.Kind() == reflect.Struct
}

// set parses text into the setting, or adds it to a list.
func (f Field) set(text string) (err error) {
	var want string
	if f.isDecimal() && afterDecimalComma.MatchString(text) {
		return input.Errorf("%s is %q, which looks like what follows a decimal comma; write decimals with a point", f.Name, text)
	}
	switch value := f.value.Addr().Interface().(type) {
	case *string:
		*value = text
	case *[]string:
		*value = append(*value, text)
	case *bool:
		*value, err = strconv.ParseBool(text)
		want = "true or false"
	case *int:
		*value, err = strconv.Atoi(text)
		want = "a whole number"
	case *float64:
		*value, err = strconv.ParseFloat(text, 64)
		want = "a number, with a point for decimals"
	case *uint64:
		*value, err = strconv.ParseUint(text, 10, 64)
		want = "a whole number from 0 up"
	case **uint64:
		*value = new(uint64)
		return Field{Name: f.Name, value: f.value.Elem()}.set(text)
	case *fed.Sigma:
		err = value.UnmarshalYAML(&yaml.Node{Kind: yaml.ScalarNode, Value: text})
		want = "a number with a point for decimals, or NAME=σ,NAME=σ with each silo once"
	}
	if err != nil {
		return input.Errorf("%s is %q; give %s", f.Name, text, want)
	}
	return nil
}
