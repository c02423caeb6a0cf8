package partition

import (
	"fmt"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A plan is a partition as a preset or a file states it, before it meets a graph.
type plan struct {
	source string
	preset bool
	silos  []entry
	claims []entry // relations and prefix patterns
	rest   *entry  // the silo that takes what is not claimed, if any
}

// An entry is a piece of a plan, with its line and the silo that it is about.
type entry struct {
	text       string
	line, silo int
}

func (p *plan) names() []string {
	names := make([]string, len(p.silos))
	for i, silo := range p.silos {
		names[i] = silo.text
	}
	return names
}

// assign returns the silo of each relation.
func (p *plan) assign(relations []string) (map[string]int, error) {
	owners := make(map[string]int)
	advice := `add it to one, or add a line "other: rest"`
	for _, claim := range p.claims {
		claimed := matching(relations, claim.text)
		// With a silo for the rest, a misspelt relation would go there unnoticed.
		if len(claimed) == 0 && p.rest != nil && !p.preset {
			return nil, p.errorf(claim.line, "%.200q matches no relation of the graph; correct it or remove it", claim.text)
		}
		if len(claimed) == 0 {
			advice = fmt.Sprintf("add it to one, or correct %.200q on line %d, which matches no relation", claim.text, claim.line)
		}
		for _, relation := range claimed {
			if owner, taken := owners[relation]; taken && owner != claim.silo {
				return nil, p.errorf(claim.line, "relation %q is in silos %q and %q; leave it in one",
					relation, p.silos[owner].text, p.silos[claim.silo].text)
			}
			owners[relation] = claim.silo
		}
	}
	filled := make([]bool, len(p.silos))
	for _, relation := range relations {
		if _, taken := owners[relation]; !taken {
			if p.rest == nil {
				return nil, p.errorf(0, "relation %q is in no silo; %s", relation, p.fix(advice))
			}
			owners[relation] = p.rest.silo
		}
		filled[owners[relation]] = true
	}
	for i, silo := range p.silos {
		if !filled[i] {
			return nil, p.errorf(silo.line, "silo %q gets no relation of this graph; %s", silo.text, p.fix("give it one, or remove it"))
		}
	}
	return owners, nil
}

// matching returns the relations that a name or a prefix pattern stands for.
func matching(relations []string, claim string) []string {
	prefix, isPattern := strings.CutSuffix(claim, "*")
	prefix = dotted(prefix)
	var matches []string
	for _, relation := range relations {
		if relation == claim || isPattern && strings.HasPrefix(dotted(relation), prefix) {
			matches = append(matches, relation)
		}
	}
	return matches
}

// dotted lets one pattern cover Freebase's two spellings, /a/b/c and a.b.c.
func dotted(relation string) string {
	if path, ok := strings.CutPrefix(relation, "/"); ok {
		return strings.ReplaceAll(path, "/", ".")
	}
	return relation
}

// fix returns the advice for a file, unless the plan is a preset, which the
// user cannot edit.
func (p *plan) fix(advice string) string {
	if p.preset {
		return "the preset is for another graph, so give a number of silos or a YAML file"
	}
	return advice
}

// errorf names the plan, and the line unless it is 0.
func (p *plan) errorf(line int, format string, args ...any) error {
	where := p.source
	if p.preset {
		where = "partition " + p.source
	} else if line > 0 {
		where = fmt.Sprintf("%s:%d", p.source, line)
	}
	return input.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}
