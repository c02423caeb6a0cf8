package world

import (
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/kge/graph"
)

const (
	triplesPerEntity = 3.5
	entitiesPerSea   = 400 // A sea is a community of entities of every kind.
	localShare       = 0.8 // of triples that are drawn within one sea
)

// A network is a world's graph by number.
type network struct {
	relations []relation
	entities  []graph.Entity
	spans     [len(kinds)]span
	seas      int
	pairs     [][][2]int32 // head and tail, by relation
	edges     [][]edge     // by entity, in both directions
}

// A span is the ids of one kind. Its i-th entity lives in sea i mod seas, and
// the earlier it is, the more triples it attracts.
type span struct{ first, size int }

// A step is a relation and a direction: 2r goes from head to tail, 2r+1 back.
type step int32

func (s step) relation() int  { return int(s / 2) }
func (s step) backward() bool { return s%2 == 1 }
func (s step) reverse() step  { return s ^ 1 }
func (s step) silo() int      { return s.relation() % len(siloNames) }

type edge struct {
	step step
	to   int32
}

func newNetwork(rng *rand.Rand, entities int, relations []relation) *network {
	n := &network{
		relations: relations,
		seas:      max(1, entities/entitiesPerSea),
		pairs:     make([][][2]int32, len(relations)),
		edges:     make([][]edge, entities),
	}
	n.populate(rng, entities)
	weights := 0
	for _, r := range relations {
		weights += r.weight
	}
	for i, r := range relations {
		n.relate(rng, i, max(1, int(triplesPerEntity*float64(entities)*float64(r.weight)/float64(weights))))
	}
	n.connectLoners(rng)
	return n
}

// populate names the entities, of those kinds that some relation links.
func (n *network) populate(rng *rand.Rand, entities int) {
	var weights [len(kinds)]int
	for _, r := range n.relations {
		weights[r.head], weights[r.tail] = kinds[r.head].weight, kinds[r.tail].weight
	}
	weightLeft := 0
	for _, weight := range weights {
		weightLeft += weight
	}
	n.entities = make([]graph.Entity, 0, entities)
	taken := make(map[string]bool, entities)
	for k, weight := range weights {
		if weight == 0 {
			continue
		}
		n.spans[k] = span{len(n.entities), (entities - len(n.entities)) * weight / weightLeft}
		weightLeft -= weight
		for range n.spans[k].size {
			name := unique(taken, func(extra int) string { return entityName(rng, kind(k), extra) })
			n.entities = append(n.entities, graph.Entity{Name: name, Types: []string{kinds[k].name}})
		}
	}
}

// relate draws about count triples of a relation, and at least one. Heads are
// spread evenly and tails are skewed: every ship has a port, and some ports
// have many ships.
func (n *network) relate(rng *rand.Rand, r, count int) {
	heads, tails := n.spans[n.relations[r].head], n.spans[n.relations[r].tail]
	offset := rng.IntN(heads.size)
	for i := 0; i < count || len(n.pairs[r]) == 0; i++ {
		head := (offset + (i*heads.size+rng.IntN(heads.size))/count) % heads.size
		n.link(r, heads.first+head, n.partner(rng, head%n.seas, tails))
	}
}

// partner draws an entity, mostly from the given sea. A power of a uniform
// number gives degrees with a power-law tail; the draws that cross seas are the
// more skewed, and make the hubs.
func (n *network) partner(rng *rand.Rand, sea int, among span) int {
	u := rng.Float64()
	if rng.Float64() < localShare {
		inSea := (among.size - sea + n.seas - 1) / n.seas
		return among.first + sea + n.seas*int(u*u*float64(inSea))
	}
	return among.first + int(u*u*u*float64(among.size))
}

// link adds a triple, unless it is a loop or a repeat.
func (n *network) link(r, head, tail int) {
	forward := edge{step(2 * r), int32(tail)}
	if head == tail || slices.Contains(n.edges[head], forward) {
		return
	}
	n.pairs[r] = append(n.pairs[r], [2]int32{int32(head), int32(tail)})
	n.edges[head] = append(n.edges[head], forward)
	n.edges[tail] = append(n.edges[tail], edge{forward.step.reverse(), int32(head)})
}

// connectLoners gives a triple to each entity that drew none, so that the
// graph's own vocabulary is the declared one.
func (n *network) connectLoners(rng *rand.Rand) {
	for k, loners := range n.spans {
		for i := range loners.size {
			for id := loners.first + i; len(n.edges[id]) == 0; {
				switch r := rng.IntN(len(n.relations)); kind(k) {
				case n.relations[r].head:
					n.link(r, id, n.partner(rng, i%n.seas, n.spans[n.relations[r].tail]))
				case n.relations[r].tail:
					n.link(r, n.partner(rng, i%n.seas, n.spans[n.relations[r].head]), id)
				}
			}
		}
	}
}

// facts returns a silo's triples by name.
func (n *network) facts(silo int) []graph.Fact {
	var facts []graph.Fact
	for r := silo; r < len(n.relations); r += len(siloNames) {
		for _, pair := range n.pairs[r] {
			facts = append(facts, graph.Fact{Head: n.entities[pair[0]].Name, Relation: n.relations[r].name, Tail: n.entities[pair[1]].Name})
		}
	}
	return facts
}
