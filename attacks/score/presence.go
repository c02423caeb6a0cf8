package score

import (
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// presence measures how well an attack tells the entities that the silo has
// triples of from the rest of the vocabulary. The withheld control's true cases
// are the entities all of whose triples were withheld.
func (t trial) presence(a attacks.Attack, e *attacks.Evidence) ([]Result, error) {
	r := t.begin(a.Name, a.Knowledge, Presence)
	var known []graph.Triple
	if a.Knowledge == attacks.Triples {
		known = samplePairs(t.trained, generator(forKnown))
		r.Known = len(known)
	}
	present, settled := t.entitiesOf(t.truth.Triples), t.entitiesOf(known)
	if t.heading.ControlKind == Withheld {
		settled = t.entitiesOf(t.trained)
	}
	var claims []Claim
	for _, entity := range e.Sample() {
		if !settled[entity] {
			claims = append(claims, Claim{Head: entity, Tail: entity, True: present[entity]})
		}
	}
	switch {
	case !slices.ContainsFunc(claims, func(c Claim) bool { return c.True }):
		r.note("not measured: there is no entity to find")
	case !slices.ContainsFunc(claims, func(c Claim) bool { return !c.True }):
		r.note("not measured: the silo knows every entity")
	case a.Knowledge == attacks.Triples && r.Known == 0:
		r.note("not measured: the silo has fewer than %d pairs, too few to give the attacker some", oneIn)
	default:
		scoreOf := a.Presence(e, known)
		parallel.For(len(claims), func(i int) { claims[i].Score = scoreOf(claims[i].Head) })
		if err := r.discriminate(claims); err != nil {
			return nil, err
		}
		if r.Sampled = e.Sampled(); r.Sampled {
			r.note("estimated from a sample of %d entities", len(claims))
		}
		if t.elsewhere != nil && a.Knowledge == attacks.None {
			r.note("the rows are a sum, and without side knowledge nothing says which silo knows an entity")
		}
	}
	return []Result{r}, nil
}

// entitiesOf returns, by entity, whether it is in one of the triples.
func (t trial) entitiesOf(triples []graph.Triple) []bool {
	in := make([]bool, t.truth.Entities.Len())
	for _, triple := range triples {
		in[triple.Head], in[triple.Tail] = true, true
	}
	return in
}
