// Package reproduce runs the six experiments of the FedV-KGQA paper and sets
// our figures beside its own.
//
// The experiments are data: see the experiments folder and datasets.yaml.
// Start with [Run].
package reproduce

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

//go:embed datasets.yaml experiments/*.yaml
var definitions embed.FS

type experiment struct {
	Name  string `yaml:"-"`
	Title string `yaml:"title"`
	// Measure is "gigabytes", or else test MRR.
	Measure string `yaml:"measure"`
	// Panel places the experiment in the paper's Figure 2.
	Panel struct {
		Place, Title string
		X            string // the setting along the x axis; bars if empty
	} `yaml:"panel"`
	Settings study.Choices `yaml:"settings"`
	Variants []variant     `yaml:"variants"`
	Note     string        `yaml:"note"`
}

type variant struct {
	Name     string        `yaml:"name"`
	Silos    int           `yaml:"silos"` // 3 unless set
	Hops     int           `yaml:"hops"`  // of the questions; 2 unless set
	Settings study.Choices `yaml:"settings"`
	// BestSilo runs each silo alone, and reports the one that is best on dev questions.
	BestSilo bool `yaml:"best-silo"`
	// Paper holds the paper's figure for each data set for which it gives one.
	Paper map[string]float64 `yaml:"paper"`
}

type dataSet struct {
	Name        string                      `yaml:"name"`
	Note        string                      `yaml:"note"`
	Legend      string                      `yaml:"legend"` // in figures, if not Name
	Partitions  string                      `yaml:"partitions"`
	Graph       string                      `yaml:"graph"`
	TargetHits3 float64                     `yaml:"target-hits3"`
	Settings    study.Choices               `yaml:"settings"`
	Questions   map[int][]map[string]string `yaml:"questions"`
}

func define(name string, value any) error {
	text, err := definitions.ReadFile(name)
	if err == nil {
		err = store.ParseYAML(text, value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// load returns the experiments and data sets of the given names, or all if none are given.
func load(experimentNames, dataNames []string) (experiments []experiment, sets []dataSet, err error) {
	files, err := fs.Glob(definitions, "experiments/*.yaml")
	err = cmp.Or(err, define("datasets.yaml", &sets))
	for _, file := range files {
		var e experiment
		_, e.Name, _ = strings.Cut(strings.TrimSuffix(file, ".yaml"), "-")
		err = cmp.Or(err, define(file, &e))
		experiments = append(experiments, e)
	}
	if err != nil {
		return nil, nil, err
	}
	if experiments, err = pick("experiment", experiments, experimentNames, func(e experiment) string { return e.Name }); err != nil {
		return nil, nil, err
	}
	sets, err = pick("dataset", sets, dataNames, func(d dataSet) string { return strings.ToLower(d.Name) })
	return experiments, sets, err
}

func pick[T any](setting string, all []T, wanted []string, nameOf func(T) string) ([]T, error) {
	var names []string
	for _, item := range all {
		names = append(names, nameOf(item))
	}
	for _, name := range wanted {
		if err := input.OneOf(setting, name, names...); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, func(item T) bool { return len(wanted) > 0 && !slices.Contains(wanted, nameOf(item)) }), nil
}

// files returns the settings that name the data under dir, or else a file that is missing.
func (d dataSet) files(dir string, hops int) (choices study.Choices, missing string) {
	for _, questions := range d.Questions[hops] {
		named := map[string]string{"graph": d.Graph}
		maps.Copy(named, questions)
		choices, missing = study.Choices{}, ""
		for _, setting := range slices.Sorted(maps.Keys(named)) {
			path := filepath.Join(dir, named[setting])
			choices.Add(setting, path)
			if _, err := os.Stat(path); err != nil {
				missing = cmp.Or(missing, path)
			}
		}
		if missing == "" {
			break
		}
	}
	return choices, missing
}

func (v variant) hops() int { return cmp.Or(v.Hops, 2) }

// choices returns a variant's settings on a data set. The user's overrides
// change the paper's settings, but not those that make the variant what it is.
func (v variant) choices(e experiment, d dataSet, overrides study.Choices) study.Choices {
	// The two exchanges give the same ranks, so only the experiment on traffic pays for the dense one.
	choices := study.Choices{"preset": {"paper"}, "exchange": {"sparse"}}
	own := study.Choices{"hops": {fmt.Sprint(v.hops())}, "partition": {fmt.Sprint(d.Partitions, "-", cmp.Or(v.Silos, 3))}}
	for _, layer := range []study.Choices{d.Settings, overrides, own, e.Settings, v.Settings} {
		choices = layer.Over(choices)
	}
	return choices
}
