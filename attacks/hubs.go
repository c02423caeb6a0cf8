package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// hubs are the leads where relations translate. Most links are between
// neighbours. Those to the values that many entities share, such as genres or
// years, hide behind a crowd of siblings; but a translation to a few tails
// leaves these opposite everyone else.
type hubs struct {
	*neighbourhood
	rows     matrix.Matrix
	middle   []float32
	place    []int32 // by entity: 1 for the hub that lies farthest out, and so on; 0 for no hub
	contrast matrix.Matrix
	// favourites are the hubs that each entity has most of, and shares their weights in it.
	favourites, shares [][]match
}

func (e *Evidence) hubLeads() ([]Pair, leads) {
	// Nearly everyone has one of the greatest hubs, so no row stands out for having it.
	const favourites, greatest = 8, 4
	h := &hubs{neighbourhood: e.neighbourhood(), rows: e.Rows, middle: mean(e.Rows), place: make([]int32, e.Rows.Rows), favourites: make([][]match, e.Rows.Rows)}
	pairs := pairsAmong(h.searched, h.matches, neighbourCount, 0.4*h.typical)
	values := opposite(e.Rows, h.middle)
	for i, hub := range values {
		h.place[hub] = int32(i + 1)
	}
	var others []int32
	if len(values) > 0 {
		h.contrast = contrasts(e.Rows.Gather(values))
		others = slices.DeleteFunc(slices.Clone(h.searched), func(entity int32) bool { return h.place[entity] > 0 })
		detectors := kernel.Pack(duals(e.Rows.Gather(values)), kernel.Float32)
		floor := 0.6 * learn.Sqrt(2*log(float32(len(values)))/float32(e.Rows.Cols)) // of what the best would score by chance
		parallel.Chunks(len(others), 256, func(lo, hi int) {
			rows, products := e.Rows.Gather(others[lo:hi]), matrix.New(hi-lo, len(values))
			centre(rows, h.middle)
			detectors.Apply(products, rows, nil)
			for i, entity := range others[lo:hi] {
				for j, score := range products.Row(i) {
					if score > floor {
						h.favourites[entity] = offer(h.favourites[entity], match{values[j], score}, favourites)
					}
				}
			}
		})
	}
	h.shares = explain(h.content, others, h.favourites)
	for _, entity := range others {
		for _, hub := range slices.Concat(values[:min(greatest, len(values))], rowsOf(h.favourites[entity])) {
			pairs = append(pairs, Pair{entity, hub})
		}
	}
	return distinct(pairs), h
}

// opposite returns the rows that lie unusually far against their mean, farthest first.
func opposite(rows matrix.Matrix, middle []float32) []int32 {
	const most = 2048
	along := project(rows, oneRow(middle)).Data
	lower, upper := quantile(along, 0.25), quantile(along, 0.75)
	fence := min(0, lower-(upper-lower))
	var far []match
	for row, value := range along {
		if value < fence {
			far = offer(far, match{int32(row), -value}, most)
		}
	}
	return rowsOf(far)
}

// duals returns for each row the direction that detects it and as little as can be of the others.
func duals(rows matrix.Matrix) matrix.Matrix {
	axes, spreads := learn.Principal(rows, rows.Cols)
	shrunk := axes.Clone()
	for i, s := range spreads {
		kernel.Scale(1/(s*s+0.5/float32(rows.Cols)), shrunk.Row(i))
	}
	out := matrix.New(rows.Rows, rows.Cols)
	kernel.MatMul(out, project(rows, axes), shrunk)
	normalize(out)
	return out
}

// contrasts returns the direction in which each hub differs from its likes, as one gender does from another.
func contrasts(rows matrix.Matrix) matrix.Matrix {
	const most = 16
	out, cosines := rows.Clone(), project(rows, rows)
	parallel.For(rows.Rows, func(i int) {
		var likes []match
		for j, cosine := range cosines.Row(i) {
			if j != i {
				likes = offer(likes, match{int32(j), cosine}, most)
			}
		}
		bar := 0.8 * scoreAt(likes, 0)
		likes = slices.DeleteFunc(likes, func(m match) bool { return m.score < bar })
		kernel.Axpy(-1, mean(rows.Gather(rowsOf(likes))), out.Row(i))
		kernel.Normalize(out.Row(i))
	})
	return out
}

// likeness is the cosine after whitening, which takes a translation out.
func (h *hubs) likeness(p Pair) float32 { return dot(h.content, p) }

func (h *hubs) describe(features []float32, p Pair) []float32 {
	if h.place[p.Head] > 0 {
		p = p.Reversed()
	}
	features = append(features, bit(h.place[p.Head] > 0), bit(h.place[p.Tail] > 0))
	if h.place[p.Head] > 0 || h.place[p.Tail] == 0 {
		return append(features, 0, 0, 0, 0, 0, 0, 0, 0)
	}
	list, root := h.favourites[p.Head], learn.Sqrt(float32(h.rows.Cols))
	place, score := find(list, p.Tail)
	_, share := find(h.shares[p.Head], p.Tail)
	contrast := h.contrast.Row(int(h.place[p.Tail] - 1))
	return append(features, 1/learn.Sqrt(float32(h.place[p.Tail])), bit(score > 0)/float32(1+place), damp(10*share/h.typical),
		damp(score*root), damp(scoreAt(list, 0)*root), damp(scoreAt(list, 2)*root),
		damp(kernel.Dot(contrast, h.rows.Row(int(p.Head)))*root), damp(kernel.Dot(contrast, h.middle)*root))
}
