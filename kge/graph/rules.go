package graph

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// Rules say which triples follow from others. All parties know them.
type Rules struct {
	// Inverses lists the relations that get an inverse; "*" stands for all.
	Inverses []string `yaml:"inverses"`
	Chains   []Chain  `yaml:"chains"`
}

// A Chain derives a relation by following others.
type Chain struct {
	Name string `yaml:"name"`
	// Path holds the relations to follow; "^r" follows r from tail to head.
	Path []string `yaml:"path"`
}

// inverseMark is SPARQL's spelling of a relation that is read backwards.
const inverseMark = "^"

//go:embed rules/*.yaml
var rulePresets embed.FS

const rulesFormat = 1

type rulesFile struct {
	Format int `yaml:"format"`
	Rules  `yaml:",inline"`
}

// LoadRules reads the preset of that name, or else the YAML file. A preset may
// name relations that a graph lacks. A file may not, since that is most likely
// a typo: pass the relations of the whole federation, or nil if they are unknown.
func LoadRules(name string, relations *Vocabulary) (Rules, error) {
	file := rulesFile{Format: rulesFormat}
	text, err := rulePresets.ReadFile("rules/" + name + ".yaml")
	if err == nil {
		relations, err = nil, store.ParseYAML(text, &file)
	} else {
		err = store.ReadYAML(name, &file)
	}
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return Rules{}, input.Errorf("rules: %w; name a YAML file or one of the presets inverses, paper, family", err)
	} else if err != nil {
		return Rules{}, input.Errorf("%w; a rules file has the keys inverses and chains", err)
	}
	if err := cmp.Or(store.CheckFormat("it", file.Format, rulesFormat), file.Validate(relations)); err != nil {
		return Rules{}, input.Errorf("%s: %w", name, err)
	}
	return file.Rules, nil
}

// Validate checks the chains and, unless relations is nil, that it has all that the rules name.
func (r Rules) Validate(relations *Vocabulary) error {
	used := slices.DeleteFunc(slices.Clone(r.Inverses), func(name string) bool { return name == "*" })
	for _, chain := range r.Chains {
		if chain.Name == "" || len(chain.Path) < 2 {
			return errors.New("every chain needs a name and a path of two or more relations")
		}
		used = append(used, chain.relations()...)
	}
	for _, name := range used {
		if relations != nil && !relations.Has(name) {
			return input.Errorf("the graph has no relation %q; correct or remove the rule", name)
		}
	}
	return nil
}

// Inverts reports whether a relation gets an inverse.
func (r Rules) Inverts(relation string) bool {
	return slices.Contains(r.Inverses, "*") || slices.Contains(r.Inverses, relation)
}

func (c Chain) relations() []string {
	names := make([]string, len(c.Path))
	for i, step := range c.Path {
		names[i] = strings.TrimPrefix(step, inverseMark)
	}
	return names
}

// Last returns the relation that the chain ends on. When chains are joined on
// the pooled graph, the silo that owns it gets the chain's triples.
func (c Chain) Last() string { return c.relations()[len(c.Path)-1] }
