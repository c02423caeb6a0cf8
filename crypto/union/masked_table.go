package union

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/securesum/field"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A table is an invertible Bloom table with weights. An edge is added to one
// cell in each band. A cell that holds a single edge gives it away by a
// division, and taking that edge out leaves others alone in their cells.
type table struct {
	Params
	salt  [16]byte // keys the hash, so that an unlucky layout is not repeated
	words []uint64 // the cells, band after band
}

const bands = 4

// A cell holds Σρ, Σρ·edge and Σρ·check over its edges, whose weights are ρ.
type cell [cellWords]uint64

const cellWords = 3

// tableWords gives each band a third of a cell for each edge, where a large
// table needs 0.324. The spare cells are for small tables, which mostly fail
// because two of n edges share all their cells. With bands of w cells that
// chance is below n²/2w⁴, which peaks at 7·10⁻⁷.
func tableWords(capacity int) int {
	const spare = 640
	return cellWords * bands * (capacity/3 + spare)
}

func newTable(p Params) *table {
	return &table{Params: p, words: make([]uint64, tableWords(p.Capacity))}
}

func (t *table) cells() int { return len(t.words) / cellWords }

func (t *table) cell(i int) *cell { return (*cell)(t.words[i*cellWords:]) }

func (c *cell) add(other cell) {
	for i := range c {
		c[i] = field.Add(c[i], other[i])
	}
}

// A placement is an edge with what the hash says of it.
type placement struct {
	edge  graph.Edge
	check uint64
	cells [bands]int
}

func (t *table) place(edge graph.Edge) placement {
	var message [len(t.salt) + 8]byte
	binary.LittleEndian.PutUint64(message[copy(message[:], t.salt[:]):], uint64(edge))
	hash := sha256.Sum256(message[:])
	p := placement{edge: edge, check: field.Reduce(binary.LittleEndian.Uint64(hash[4*bands:]))}
	width := t.cells() / bands
	for band := range bands {
		fraction := uint64(binary.LittleEndian.Uint32(hash[4*band:]))
		p.cells[band] = band*width + int(fraction*uint64(width)>>32)
	}
	return p
}

// alone returns a cell that holds only this edge.
func (p placement) alone(weight uint64) cell {
	return cell{weight, field.Mul(weight, uint64(p.edge)), field.Mul(weight, p.check)}
}

func (t *table) add(p placement, weight uint64) {
	term := p.alone(weight)
	for _, i := range p.cells {
		t.cell(i).add(term)
	}
}

// consistent reports whether the bands have equal totals, as they do however
// many edges were added. It tells a damaged table from one that is too full.
func (t *table) consistent() bool {
	var totals [bands]cell
	width := t.cells() / bands
	for band := range bands {
		for i := range width {
			totals[band].add(*t.cell(band*width + i))
		}
	}
	return len(slices.Compact(totals[:])) == 1
}

// An entry is an edge as the server decodes it.
type entry struct {
	edge   graph.Edge
	weight uint64
}

// peel empties the table and returns what it held.
func (t *table) peel() ([]entry, error) {
	var entries []entry
	changed := slices.Repeat([]bool{true}, t.cells())
	for {
		// Cells are taken in sweeps, so that a sweep's divisions share one inversion.
		var sweep []int
		var weights []uint64
		for i := range changed {
			if changed[i] && t.cell(i)[0] != 0 {
				sweep, weights = append(sweep, i), append(weights, t.cell(i)[0])
			}
		}
		if len(sweep) == 0 {
			break
		}
		clear(changed)
		for n, inverse := range field.Inverses(weights) {
			// A cell that has changed since has a stale inverse, and waits a sweep.
			p, ok := t.single(sweep[n], weights[n], inverse)
			if !ok {
				continue
			}
			if len(entries) == t.Capacity {
				return nil, ErrCapacity
			}
			entries = append(entries, entry{p.edge, weights[n]})
			t.add(p, field.Sub(0, weights[n]))
			for _, i := range p.cells {
				changed[i] = true
			}
		}
	}
	if slices.Max(t.words) != 0 {
		return nil, ErrCapacity
	}
	return entries, nil
}

// single returns the edge in cell i, if it is there alone and with that weight.
func (t *table) single(i int, weight, inverse uint64) (placement, bool) {
	c := *t.cell(i)
	edge := graph.Edge(field.Mul(c[1], inverse))
	if c[0] != weight || !t.allows(edge) {
		return placement{}, false
	}
	p := t.place(edge)
	return p, slices.Contains(p.cells[:], i) && p.alone(weight) == c
}
