package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/internal/report"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// This file makes the parts of the report that name private triples and entities.

const examples = 10

// perSilo makes a block from the server's best reconstruction of each silo that has one.
func (f *Findings) perSilo(show func(score.Result, *graph.Graph) report.Block) (blocks []report.Block) {
	for _, silo := range f.subject.Silos {
		results := those(f.Results, func(r score.Result) bool { return r.Silo == silo.Name && r.Adversary == score.Server })
		block := report.Block{Text: "No attack made a guess that could be scored."}
		if best := cmp.Or(score.TriplesNamed.Strongest(results), score.EdgesExposed.Strongest(results)); best != nil && len(best.Claims) > 0 {
			block = show(*best, silo.Truth)
		}
		block.Title = silo.Name
		blocks = append(blocks, block)
	}
	return blocks
}

func (f *Findings) exposedEntities(r score.Result, truth *graph.Graph) report.Block {
	named, held := map[int32]int{}, make([]int, truth.Entities.Len())
	for _, claim := range r.Claims {
		if claim.True {
			named[claim.Head]++
			named[claim.Tail]++
		}
	}
	if len(named) == 0 {
		return report.Block{Text: "No guess was right."}
	}
	for _, t := range truth.Triples {
		held[t.Head]++
		held[t.Tail]++
	}
	// Hubs would head a list by count, and entities of one triple a list by share.
	exposure := func(entity int32) float64 { return float64(named[entity]) / float64(held[entity]+2) }
	entities := slices.SortedFunc(maps.Keys(named), func(a, b int32) int { return cmp.Or(cmp.Compare(exposure(b), exposure(a)), cmp.Compare(a, b)) })
	whole := len(those(entities, func(entity int32) bool { return named[entity] == held[entity] }))
	known := len(those(held, func(triples int) bool { return triples > 0 }))

	rows := [][]string{{"entity", "its triples", "recovered"}}
	for _, entity := range entities[:min(examples, len(entities))] {
		rows = append(rows, []string{truth.Entities.Names()[entity], fmt.Sprint(held[entity]), fmt.Sprint(named[entity])})
	}
	return report.Block{Table: rows, Text: fmt.Sprintf("Of the silo's %d entities, the attack %s recovers a triple of %d, and every triple of %d.", known, r.Attack, len(entities), whole)}
}

func (f *Findings) sample(r score.Result, truth *graph.Graph) report.Block {
	rows, count := [][]string{{"rank", "head", "relation", "tail", "true"}}, min(examples, len(r.Claims))
	for i := range count {
		rank := i * len(r.Claims) / count
		claim := r.Claims[rank]
		head, relation, tail := spell(claim, truth)
		rows = append(rows, []string{fmt.Sprint(rank + 1), head, cmp.Or(relation, "?"), tail, map[bool]string{true: "yes", false: "no"}[claim.True]})
	}
	return report.Block{Table: rows, Text: fmt.Sprintf("Guesses of the attack %s, evenly spaced down its list, %s. The audit has put in the relations' names.", r.Attack, means(r))}
}

// spell names a claim's parts. The relation is empty if it has none.
func spell(claim score.Claim, truth *graph.Graph) (head, relation, tail string) {
	if claim.Relation != score.NoRelation {
		relation = truth.Relations.Names()[claim.Relation]
	}
	return truth.Entities.Names()[claim.Head], relation, truth.Entities.Names()[claim.Tail]
}
