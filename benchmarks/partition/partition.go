// Package partition divides a graph among silos by relation: every silo may
// name any entity, and each relation belongs to exactly one silo.
//
// Start with [Split]. Silos that were read from files of their own go through
// [Check] instead.
package partition

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Silo is one party's share of a graph.
type Silo struct {
	Name  string
	Facts []graph.Fact
}

// Split divides the facts as spec says, keeping their order. The spec is one of
// [Presets], a number of silos of about equal size, or the path of a YAML file:
//
//	crews: [captained_by, navigated_by]
//	places: [location.*]   # every relation with this prefix
//	other: rest            # every relation that no other silo lists
func Split(facts []graph.Fact, spec string) ([]Silo, error) {
	if n, err := strconv.Atoi(spec); err == nil {
		return balance(facts, n)
	}
	p, err := loadPlan(spec)
	if err != nil {
		return nil, err
	}
	owners, err := p.assign(graph.Relations(facts).Names())
	if err != nil {
		return nil, err
	}
	return deal(facts, p.names(), owners), nil
}

// Owners returns the silo of each relation, if spec lists them all by name. It
// is then a public statement of the relations, which a number of silos, a
// pattern or a silo for the rest is not: for those it returns nil.
func Owners(spec string) map[string]string {
	p, err := loadPlan(spec)
	if err != nil || p.rest != nil {
		return nil
	}
	owners := make(map[string]string)
	for _, claim := range p.claims {
		if strings.HasSuffix(claim.text, "*") {
			return nil
		}
		owners[claim.text] = p.silos[claim.silo].text
	}
	return owners
}

// deal gives each fact to the silo that owns its relation.
func deal(facts []graph.Fact, names []string, owners map[string]int) []Silo {
	sizes := make([]int, len(names))
	for _, fact := range facts {
		sizes[owners[fact.Relation]]++
	}
	silos := make([]Silo, len(names))
	for i, name := range names {
		silos[i] = Silo{name, make([]graph.Fact, 0, sizes[i])}
	}
	for _, fact := range facts {
		silo := &silos[owners[fact.Relation]]
		silo.Facts = append(silo.Facts, fact)
	}
	return silos
}

// Check reports why the silos are not a partition that [Split] could return.
func Check(silos []Silo) error {
	if len(silos) == 0 {
		return input.Errorf("there are no silos; give at least one")
	}
	names := make(nameSet)
	owners := make(map[string]string)
	for _, silo := range silos {
		if err := names.add(silo.Name); err != nil {
			return input.Errorf("%w", err)
		}
		if len(silo.Facts) == 0 {
			return input.Errorf("silo %q has no triples; give it some or leave it out", silo.Name)
		}
		for _, relation := range graph.Relations(silo.Facts).Names() {
			if owner, taken := owners[relation]; taken {
				return input.Errorf("relation %q is in silos %q and %q; keep its triples in one, or give it another name in each",
					relation, owner, silo.Name)
			}
			owners[relation] = silo.Name
		}
	}
	return nil
}

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// A nameSet holds silos' names by their lower case. They become file names, and
// some file systems ignore case.
type nameSet map[string]string

func (s nameSet) add(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a silo; use up to 64 ASCII letters, digits, _ and -, starting with a letter or digit", name)
	}
	folded := strings.ToLower(name)
	if other, taken := s[folded]; taken {
		return fmt.Errorf("silos %q and %q have the same name, case aside; rename one", other, name)
	}
	s[folded] = name
	return nil
}
