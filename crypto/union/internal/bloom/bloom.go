// Package bloom writes a set of edges as a Bloom filter from which the set can
// be listed again. The OR of two sets' filters is the filter of their union,
// and so reveals the union and nothing else. Start with [NewLayout].
//
// The filter has several parts of equal width. In each, an entity a has a
// pseudorandom offset, and the edge (a, b) with a < b sets the bit at that
// offset plus b, modulo the width. The pairs of one entity thus lie side by
// side, and a few ANDs of machine words test 64 of them at once.
//
// # False edges
//
// Take a pair (a, b) outside a set of at most capacity edges. A part is at
// least as wide as there are entities, so no other edge of a sets the pair's
// bit. The remaining edges set at most capacity bits, and a's offset is
// independent of them: the pair passes a part with chance at most
// capacity/width, whatever the graph's shape, and the parts are independent.
// There are enough parts that the chance of any false edge among all pairs is
// at most 2⁻⁴⁰. The offsets are public and fixed, so this takes their generator
// as random, and the edges as not chosen to defeat it.
package bloom

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/kge/graph"
)

// falseEdgeChance bounds the chance that a listing holds any false edge.
const falseEdgeChance = 0x1p-40

// A Layout places edges in a filter.
type Layout struct {
	entities, capacity int
	parts, partWords   int
}

// NewLayout returns the layout for up to capacity edges among the entities.
func NewLayout(entities, capacity int) Layout {
	// A width of e times the capacity needs the fewest bits in all.
	load := float64(max(capacity, 1))
	partWords := int(math.Ceil(max(math.E*load, float64(entities)) / 64))
	pairs := max(float64(entities)*float64(entities-1)/2, 1)
	parts := int(math.Ceil(math.Log(pairs/falseEdgeChance) / math.Log(float64(64*partWords)/load)))
	return Layout{entities, capacity, parts, partWords}
}

// Words returns the length of a filter.
func (l Layout) Words() int { return l.parts * l.partWords }

// Filter returns the filter of the edges, whose ends must be among the entities.
func (l Layout) Filter(edges []graph.Edge) []uint64 {
	filter := make([]uint64, l.Words())
	offsets := make([]int, l.parts)
	for _, edge := range edges {
		a, b := edge.Ends()
		l.drawOffsets(offsets, int(a))
		for part, offset := range offsets {
			bit := offset + int(b)
			filter[l.word(part, bit/64)] |= 1 << (bit % 64)
		}
	}
	return filter
}

// Edges lists a filter's edges in order, or reports that there are more than
// the capacity. No true edge is ever missed, so an overflow is always noticed.
func (l Layout) Edges(filter []uint64) (edges []graph.Edge, fits bool) {
	offsets := make([]int, l.parts)
	for a := range l.entities {
		l.drawOffsets(offsets, a)
		for first := a + 1; first < l.entities; first += 64 {
			// Bit i stands for the pair (a, first+i).
			passing := ^uint64(0) >> max(first+64-l.entities, 0)
			for part := 0; part < l.parts && passing != 0; part++ {
				passing &= l.window(filter, part, offsets[part]+first)
			}
			for ; passing != 0; passing &= passing - 1 {
				edges = append(edges, graph.NewEdge(int32(a), int32(first+bits.TrailingZeros64(passing))))
			}
		}
		if len(edges) > l.capacity {
			return nil, false
		}
	}
	return edges, true
}

// drawOffsets fills in the entity's offset in each part.
func (l Layout) drawOffsets(offsets []int, entity int) {
	var seed [32]byte
	copy(seed[:], "fedpriv bloom offsets v1")
	binary.LittleEndian.PutUint64(seed[24:], uint64(entity))
	random := rand.New(rand.NewChaCha8(seed))
	for part := range offsets {
		offsets[part] = random.IntN(64 * l.partWords)
	}
}

// window returns the 64 bits of a part that start at the given one.
func (l Layout) window(filter []uint64, part, bit int) uint64 {
	low, high := filter[l.word(part, bit/64)], filter[l.word(part, bit/64+1)]
	return low>>(bit%64) | high<<(64-bit%64)
}

// word returns where a part's i-th word lies in the filter. Parts wrap around.
func (l Layout) word(part, i int) int { return part*l.partWords + i%l.partWords }
