package study

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// A Corpus is what Data names, read into memory.
type Corpus struct {
	Silos []partition.Silo
	// Declared has no entities unless a vocabulary was declared.
	Declared         fed.Declaration
	Train, Dev, Test []qa.Question
}

// Load reads the files. There are no questions unless Train is named.
func (d Data) Load() (c *Corpus, err error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	c = new(Corpus)
	if c.Silos, err = d.readSilos(); err != nil {
		return nil, err
	}
	if c.Declared, err = d.Declaration(); err != nil {
		return nil, err
	}
	if d.Entities != "" {
		if _, err := graph.New(c.vocabulary(), c.facts()); err != nil {
			return nil, input.Errorf("%s: %w", d.Entities, err)
		}
	} else if c.exceeds(graph.MaxEntities) {
		return nil, input.Errorf("the graph has more than %d entities; use a part of it", graph.MaxEntities)
	}
	if d.Train != "" {
		c.Train, c.Dev, c.Test, err = d.readQuestions()
	}
	return c, err
}

func (d Data) readSilos() ([]partition.Silo, error) {
	if d.Graph != "" {
		facts, err := dataset.ReadGraph(d.Graph)
		if err != nil {
			return nil, err
		}
		return partition.Split(facts, d.Partition)
	}
	var silos []partition.Silo
	for _, text := range d.Silos {
		name, file, err := cutNamed("silo", text)
		if err != nil {
			return nil, err
		}
		facts, err := dataset.ReadGraph(file)
		if err != nil {
			return nil, err
		}
		silos = append(silos, partition.Silo{Name: name, Facts: facts})
	}
	return silos, partition.Check(silos)
}

func cutNamed(setting, text string) (name, file string, err error) {
	name, file, _ = strings.Cut(text, "=")
	if name == "" || file == "" {
		err = input.Errorf("%s is %q; write it as NAME=FILE", setting, text)
	}
	return name, file, err
}

func (d Data) readQuestions() (train, dev, test []qa.Question, err error) {
	if train, err = dataset.ReadQuestions(d.Train); err != nil {
		return nil, nil, nil, err
	}
	total := float64(len(train))
	readOrCarve := func(name, file string) (questions []qa.Question, err error) {
		if file != "" {
			return dataset.ReadQuestions(file)
		}
		train, questions = dataset.Carve(train, d.Holdout*total/float64(len(train)), d.SplitSeed)
		if len(questions) == 0 {
			err = input.Errorf("%s asks too few facts to carve a %s set from; add questions, or give --%[2]s", d.Train, name)
		}
		return questions, err
	}
	if test, err = readOrCarve("test", d.Test); err != nil {
		return nil, nil, nil, err
	}
	dev, err = readOrCarve("dev", d.Dev)
	return train, dev, test, err
}

// exceeds reports whether the silos name more entities than the limit. It counts no further than it must.
func (c *Corpus) exceeds(limit int) bool {
	triples := 0
	for _, silo := range c.Silos {
		triples += len(silo.Facts)
	}
	if 2*triples <= limit {
		return false
	}
	seen := map[string]bool{}
	for _, silo := range c.Silos {
		for _, fact := range silo.Facts {
			if seen[fact.Head], seen[fact.Tail] = true, true; len(seen) > limit {
				return true
			}
		}
	}
	return false
}

func (c *Corpus) facts() []graph.Fact {
	var facts []graph.Fact
	for _, silo := range c.Silos {
		facts = append(facts, silo.Facts...)
	}
	return facts
}

// vocabulary returns the declared entities, or else those of all the silos.
func (c *Corpus) vocabulary() *graph.Vocabulary {
	if c.Declared.Entities == nil {
		return graph.Entities(c.facts())
	}
	return c.Declared.Vocabulary()
}

// SiloNames returns the silos' names, in order.
func (c *Corpus) SiloNames() []string {
	names := make([]string, len(c.Silos))
	for i, silo := range c.Silos {
		names[i] = silo.Name
	}
	return names
}

// files lists every file that absolute settings read.
func (s Settings) files() []string {
	files := []string{s.Data.relationsFile()}
	for _, f := range Fields(&s) {
		switch {
		case f.isList():
			for _, text := range f.value.Interface().([]string) {
				_, file, _ := strings.Cut(text, "=")
				files = append(files, file)
			}
		case filepath.IsAbs(f.String()):
			files = append(files, f.String())
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || !info.Mode().IsRegular()
	})
}

// digests returns the SHA-256 of every file that the settings read.
func (s Settings) digests() (digests map[string]string, err error) {
	digests = map[string]string{}
	for _, file := range s.files() {
		if digests[file], err = store.DigestFile(file); err != nil {
			return nil, err
		}
	}
	return digests, nil
}
