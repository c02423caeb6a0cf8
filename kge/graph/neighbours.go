package graph

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// An Edge is an unordered pair of distinct entities: a triple without its
// relation and direction. Edges sort by their lesser end, then their greater.
type Edge uint64

// NewEdge returns the edge between a and b.
func NewEdge(a, b int32) Edge { return Edge(uint64(min(a, b))<<32 | uint64(max(a, b))) }

// Ends returns the edge's entities, the lesser first.
func (e Edge) Ends() (a, b int32) { return int32(e >> 32), int32(e) }

// Edges returns the graph's edges in order. A self-loop makes none.
func (g *Graph) Edges() []Edge { return EdgesOf(g.Triples) }

// EdgesOf is [Graph.Edges] for any triples.
func EdgesOf(triples []Triple) []Edge {
	edges := make([]Edge, 0, len(triples))
	for _, t := range triples {
		if t.Head != t.Tail {
			edges = append(edges, NewEdge(t.Head, t.Tail))
		}
	}
	return Union(edges)
}

// Union returns the distinct edges of all the lists, in order.
func Union(lists ...[]Edge) []Edge {
	edges := slices.Concat(lists...)
	slices.Sort(edges)
	return slices.Compact(edges)
}

// Digest returns the SHA-256, in hex, of the edges' ends as big-endian 32-bit ids.
func Digest(edges []Edge) string {
	pairs := make([]byte, 0, 8*len(edges))
	for _, e := range edges {
		pairs = binary.BigEndian.AppendUint64(pairs, uint64(e))
	}
	sum := sha256.Sum256(pairs)
	return hex.EncodeToString(sum[:])
}

// Neighbours holds every entity's neighbour list.
//
// A list alternates between its least and its most connected entities. A list
// that is cut short then keeps both kinds of answer that questions ask for:
// the specific (a person) and the categorical (a nationality).
type Neighbours struct {
	starts []int32
	lists  []int32
	edges  []int32 // for each entry, its edge's place among those given
}

// NewNeighbours builds the lists of entities 0 to entities-1 from distinct edges.
func NewNeighbours(entities int, edges []Edge) *Neighbours {
	n := &Neighbours{make([]int32, entities+1), make([]int32, 2*len(edges)), make([]int32, 2*len(edges))}
	for _, e := range edges {
		a, b := e.Ends()
		n.starts[a+1]++
		n.starts[b+1]++
	}
	for e := range entities {
		n.starts[e+1] += n.starts[e]
	}
	next := slices.Clone(n.starts)
	for i, e := range edges {
		a, b := e.Ends()
		n.edges[next[a]], n.edges[next[b]] = int32(i), int32(i)
		next[a]++
		next[b]++
	}
	var byDegree []int32
	for e := range int32(entities) {
		own, list := n.edges[n.starts[e]:n.starts[e+1]], n.Of(e)
		other := func(edge int32) int32 {
			a, b := edges[edge].Ends()
			return a + b - e
		}
		byDegree = append(byDegree[:0], own...)
		slices.SortFunc(byDegree, func(a, b int32) int {
			return cmp.Or(cmp.Compare(n.Degree(other(a)), n.Degree(other(b))), cmp.Compare(other(a), other(b)))
		})
		for i := range own {
			if i%2 == 0 {
				own[i] = byDegree[i/2]
			} else {
				own[i] = byDegree[len(own)-1-i/2]
			}
			list[i] = other(own[i])
		}
	}
	return n
}

// Len returns the number of entities.
func (n *Neighbours) Len() int { return len(n.starts) - 1 }

// Edges returns the number of edges.
func (n *Neighbours) Edges() int { return len(n.edges) / 2 }

// EdgeAt numbers the edge at a position in an entity's list, the same from either end.
func (n *Neighbours) EdgeAt(entity int32, position int) int32 {
	return n.edges[int(n.starts[entity])+position]
}

// Degree returns the length of an entity's list.
func (n *Neighbours) Degree(entity int32) int { return int(n.starts[entity+1] - n.starts[entity]) }

// Of returns an entity's list. The caller must not change it.
func (n *Neighbours) Of(entity int32) []int32 { return n.lists[n.starts[entity]:n.starts[entity+1]] }

// First returns the first limit entries of an entity's list, or all if it is shorter.
func (n *Neighbours) First(entity int32, limit int) []int32 {
	list := n.Of(entity)
	return list[:min(limit, len(list))]
}

// Candidates returns, in order, the topic and every entity that a walk from it
// reaches when hop i may take only the first caps[i] entries of a list.
func (n *Neighbours) Candidates(topic int32, caps []int) []int32 {
	frontier := []int32{topic}
	reached := []int32{topic}
	for _, limit := range caps {
		var next []int32
		for _, entity := range frontier {
			next = append(next, n.First(entity, limit)...)
		}
		slices.Sort(next)
		frontier = slices.Compact(next)
		reached = append(reached, frontier...)
	}
	slices.Sort(reached)
	return slices.Clone(slices.Compact(reached))
}
