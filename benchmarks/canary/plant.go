package canary

import (
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/attacks/spot"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

const (
	// A silo gets as many canaries as it has triples, within these limits, so
	// that it trains on about half as many again.
	leastCanaries, mostCanaries = 1 << 12, 1 << 16

	// A row shows each of a few triples nearly as well as it would one alone,
	// and every fresh entity is another row to train.
	perEntity, mostPerEntity = 8, 64
)

// A planting is a copy of a silo, with fresh entities and some of the canaries between them.
type planting struct {
	silo     *fed.Silo
	entities *graph.Vocabulary
	canaries []spot.Canary
	included []bool
}

func plant(plan fed.Plan, entities *graph.Vocabulary, silo *fed.Silo, host relation, secret dp.Secret) (planting, error) {
	side := min(max(len(silo.Facts), leastCanaries), mostCanaries) / perEntity
	degree, err := canariesPerHead(plan, host, side)
	if err != nil {
		return planting{}, err
	}
	layout, coins := secret.Derive("layout").Rand(), secret.Derive("coins").Rand()
	cast := newCast(side, layout.Uint64())

	twin := *silo
	twin.Facts, twin.Declared = slices.Clone(silo.Facts), cast.declare(silo.Declared, host.name)
	twin.Secret, twin.Progress = secret.Derive("noise"), silo.Progress.Within("canaries: ")
	p := planting{silo: &twin, entities: graph.NewVocabulary(slices.Concat(entities.Names(), cast.heads, cast.tails))}

	// Random offsets give every entity the same number of canaries, and no pair twice.
	offsets := layout.Perm(side)[:degree]
	for i, head := range cast.heads {
		for _, offset := range offsets {
			tail, included := cast.tails[(i+offset)%side], dp.Bernoulli(0.5, coins)
			if included {
				twin.Facts = append(twin.Facts, graph.Fact{Head: head, Relation: host.name, Tail: tail})
			}
			h, _ := p.entities.ID(head)
			t, _ := p.entities.ID(tail)
			p.canaries, p.included = append(p.canaries, spot.Canary{Head: h, Tail: t}), append(p.included, included)
		}
	}
	return p, nil
}

// canariesPerHead makes up for the canaries that rr will drop, which cost
// nothing to train on and give the attacker nothing to go by.
func canariesPerHead(plan fed.Plan, host relation, side int) (int, error) {
	if plan.DP.Mechanism != "rr" {
		return perEntity, nil
	}
	universe := uint64(host.heads+side) * uint64(host.tails+side)
	response, err := dp.NewResponse(universe, plan.DP.Epsilon, plan.DP.InventLimit/float64(host.among))
	return int(min(perEntity/response.Keep(), mostPerEntity)), err
}

// A relation is one of a silo's, with the numbers of entities declared for its ends.
type relation struct {
	name         string
	heads, tails int
	among        int // the silo's relations
}

// widestRelation returns the relation that admits the most triples, since fresh
// entities change its rates under rr the least. It is zero if there is none.
func widestRelation(silo *fed.Silo) (widest relation) {
	names := slices.Clone(graph.Relations(silo.Facts).Names())
	for name, signature := range silo.Declared.Relations {
		if signature.Silo == silo.Name {
			names = append(names, name)
		}
	}
	names = graph.NewVocabulary(names).Names()
	admitted := func(types []string) (count int) {
		for _, entity := range silo.Declared.Entities {
			if len(types) == 0 || slices.ContainsFunc(entity.Types, func(kind string) bool { return slices.Contains(types, kind) }) {
				count++
			}
		}
		return count
	}
	for i, name := range names {
		signature := silo.Declared.Relations[name]
		r := relation{name, admitted(signature.Heads), admitted(signature.Tails), len(names)}
		if i == 0 || int64(r.heads)*int64(r.tails) > int64(widest.heads)*int64(widest.tails) {
			widest = r
		}
	}
	return widest
}

// A cast is the fresh entities. The tag keeps their names and types apart from the real ones.
type cast struct {
	tag          string
	heads, tails []string
}

func newCast(side int, tag uint64) cast {
	c := cast{tag: fmt.Sprintf("canary %016x", tag)}
	for i := range side {
		c.heads = append(c.heads, fmt.Sprint(c.tag, " head ", i))
		c.tails = append(c.tails, fmt.Sprint(c.tag, " tail ", i))
	}
	return c
}

// declare returns a declaration that admits the cast to the host relation, in
// one direction, and to no other. A pair that k triples could link would be
// invented k times as often, which would hide ln k of ε from the audit.
func (c cast) declare(declared fed.Declaration, host string) fed.Declaration {
	ofReal, ofHeads, ofTails := c.tag+" real", c.tag+" head", c.tag+" tail"
	wider := fed.Declaration{Relations: map[string]fed.Signature{}}
	for _, entity := range declared.Entities {
		wider.Entities = append(wider.Entities, graph.Entity{Name: entity.Name, Types: append(slices.Clip(entity.Types), ofReal)})
	}
	for i := range c.heads {
		wider.Entities = append(wider.Entities, graph.Entity{Name: c.heads[i], Types: []string{ofHeads}}, graph.Entity{Name: c.tails[i], Types: []string{ofTails}})
	}
	for name, signature := range declared.Relations {
		admit := func(types []string, fresh string) []string {
			if len(types) == 0 {
				types = []string{ofReal}
			}
			if name == host {
				return append(slices.Clip(types), fresh)
			}
			return types
		}
		wider.Relations[name] = fed.Signature{Silo: signature.Silo, Heads: admit(signature.Heads, ofHeads), Tails: admit(signature.Tails, ofTails)}
	}
	return wider
}
