package private

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Rates say how a relation was randomised. They follow from public settings alone.
type Rates struct {
	Relation string  `json:"relation"`
	Universe uint64  `json:"universe"` // the triples that the schema admits
	Keep     float64 `json:"keep"`     // p, the chance that a true triple is reported
	Invent   float64 `json:"invent"`   // q, the chance that an absent one is
}

// Randomize applies randomised response to every triple that the schema admits.
// It returns the reported facts, ordered as the schema's relations are and then
// by head and tail, and each relation's rates. A repeated fact counts once.
//
// At most inventLimit triples are expected to be invented. Each relation may use
// an equal share, and what the small ones do not need goes to the large. One that
// needs more than its share keeps fewer of its true triples; see [dp.NewResponse].
//
// Use a secret for one release only.
//
// # Why it is ε-differentially private
//
// The rates depend on the schema and the settings alone. A triple is one element
// of one relation's universe, so adding or removing it leaves the other
// relations' outputs, which are drawn independently, distributed as they were.
// Its own relation's is an ε-private [dp.Response]. Whatever is computed from the
// result without another look at the facts, such as inverses, chains, embeddings
// and neighbour lists, has the same ε, with δ = 0.
func Randomize(schema Schema, facts []graph.Fact, epsilon, inventLimit float64, secret dp.Secret) ([]graph.Fact, []Rates, error) {
	schema, err := schema.resolve()
	if err != nil {
		return nil, nil, err
	}
	responses, err := shareLimit(schema.Relations, epsilon, inventLimit)
	if err != nil {
		return nil, nil, err
	}
	triples, err := schema.number(facts)
	if err != nil {
		return nil, nil, err
	}
	members := make([][]uint64, len(schema.Relations))
	for _, t := range triples {
		place, _ := schema.Relations[t.Relation].place(t)
		members[t.Relation] = append(members[t.Relation], place)
	}

	var reported []graph.Fact
	rates := make([]Rates, len(schema.Relations))
	for id, r := range schema.Relations {
		rates[id] = Rates{r.Name, r.universe(), responses[id].Keep(), responses[id].Invent()}
		places, err := responses[id].Randomize(members[id], secret.Derive("randomised response", r.Name))
		if err != nil {
			return nil, nil, err
		}
		for _, place := range places {
			head, tail := r.pair(place)
			reported = append(reported, schema.fact(graph.Triple{Head: head, Relation: int32(id), Tail: tail}))
		}
	}
	return reported, rates, nil
}

// shareLimit serves the relations from the smallest universe up, offering each
// an equal share of what is left of the limit.
func shareLimit(relations []Relation, epsilon, limit float64) ([]dp.Response, error) {
	// Check the limit as it was given, and not only its shares.
	if _, err := dp.NewResponse(0, epsilon, limit); err != nil {
		return nil, err
	}
	order := make([]int, len(relations))
	for id := range order {
		order[id] = id
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(relations[a].universe(), relations[b].universe()) })

	responses := make([]dp.Response, len(relations))
	for served, id := range order {
		universe := relations[id].universe()
		response, err := dp.NewResponse(universe, epsilon, limit/float64(len(order)-served))
		if err != nil {
			return nil, err
		}
		responses[id] = response
		limit = max(0, limit-response.Invent()*float64(universe))
	}
	return responses, nil
}
