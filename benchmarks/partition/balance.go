package partition

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// balance hands out the relations, largest first, each to the smallest silo.
func balance(facts []graph.Fact, n int) ([]Silo, error) {
	sizes := relationSizes(facts)
	if n < 1 || n > len(sizes) {
		return nil, input.Errorf("partition is %d; each silo needs one of the graph's relations, so set it between 1 and %d", n, len(sizes))
	}
	relations := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
	loads := make([]int, n)
	owners := make(map[string]int)
	for _, relation := range relations {
		smallest := slices.Index(loads, slices.Min(loads))
		owners[relation] = smallest
		loads[smallest] += sizes[relation]
	}
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("silo-%d", i+1)
	}
	return deal(facts, names, owners), nil
}

// relationSizes counts each relation's distinct triples.
func relationSizes(facts []graph.Fact) map[string]int {
	byRelation := make(map[string][]*graph.Fact)
	for i, fact := range facts {
		byRelation[fact.Relation] = append(byRelation[fact.Relation], &facts[i])
	}
	sizes := make(map[string]int)
	for relation, facts := range byRelation {
		pairs := make(map[[2]string]struct{}, len(facts))
		for _, fact := range facts {
			pairs[[2]string{fact.Head, fact.Tail}] = struct{}{}
		}
		sizes[relation] = len(pairs)
	}
	return sizes
}
