package study

import (
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// degrade returns a silo's facts with a share of them missing, and a share of
// its entities filed under each other's names. With the same secret, a larger
// share includes a smaller one, so a sweep's cells differ only by the share.
func degrade(facts []graph.Fact, missing, misaligned float64, secret dp.Secret) ([]graph.Fact, error) {
	g, err := graph.New(graph.Entities(facts), facts)
	if err != nil {
		return nil, err
	}
	if missing > 0 {
		secret.Derive("missing").Rand().Shuffle(len(g.Triples), func(i, j int) { g.Triples[i], g.Triples[j] = g.Triples[j], g.Triples[i] })
		g.Triples = g.Triples[:len(g.Triples)-int(missing*float64(len(g.Triples)))]
	}
	if misaligned > 0 {
		// Each chosen entity takes the next one's name, so none keeps its own.
		chosen := secret.Derive("misaligned").Rand().Perm(g.Entities.Len())[:int(math.Round(misaligned*float64(g.Entities.Len())))]
		alias := map[int32]int32{}
		for i, entity := range chosen {
			alias[int32(entity)] = int32(chosen[(i+1)%len(chosen)])
		}
		rename := func(entity *int32) {
			if other, ok := alias[*entity]; ok {
				*entity = other
			}
		}
		for i := range g.Triples {
			rename(&g.Triples[i].Head)
			rename(&g.Triples[i].Tail)
		}
	}
	return g.Facts(), nil
}

// pool joins the chains on all silos' triples together, as the paper's code
// does, and gives each chain's facts to the silo that owns its last relation.
func pool(silos []*fed.Silo, chains []graph.Chain) error {
	var facts []graph.Fact
	for _, silo := range silos {
		facts = append(facts, silo.Facts...)
	}
	whole, err := graph.New(graph.Entities(facts), facts)
	if err != nil {
		return err
	}
	for _, chain := range chains {
		derived, err := whole.Follow(chain)
		if err != nil {
			return err
		}
		last := chain.Last()
		for _, silo := range silos {
			if slices.ContainsFunc(silo.Facts, func(f graph.Fact) bool { return f.Relation == last }) {
				silo.Pooled = append(silo.Pooled, derived...)
			}
		}
	}
	return nil
}
