package attacks

import (
	"context"
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// leastCosine spares the search the many pairs that chance brings this close.
const leastCosine = 0.125

// A match is a row and its product with another.
type match struct {
	row   int32
	score float32
}

// find returns the place of a row in a list and its score, or the list's length and 0.
func find(list []match, row int32) (place int, score float32) {
	for i, m := range list {
		if m.row == row {
			return i, m.score
		}
	}
	return len(list), 0
}

// scoreAt returns the score at a place in a list, or 0 past its end.
func scoreAt(list []match, place int) float32 {
	if place >= len(list) {
		return 0
	}
	return list[place].score
}

// beats is a total order, so a list does not depend on the order of its offers.
func (m match) beats(n match) bool { return m.score > n.score || m.score == n.score && m.row < n.row }

// offer puts m into a list that is in order, and keeps the best limit of them.
func offer(list []match, m match, limit int) []match {
	if len(list) < limit {
		list = append(list, m)
	} else if !m.beats(list[limit-1]) {
		return list
	}
	i := len(list) - 1
	for ; i > 0 && m.beats(list[i-1]); i-- {
		list[i] = list[i-1]
	}
	list[i] = m
	return list
}

// A comparison scores two entities by the product of one's query with the other's key.
type comparison struct {
	queries, keys func(entities []int32) matrix.Matrix
}

func cosineOf(unitRows matrix.Matrix) comparison { return comparison{unitRows.Gather, unitRows.Gather} }

// search returns the best matches of each of n entities under any of the
// comparisons, best first. It compares only pairs that include one of the
// entities in around, which must be in order, each pair one way and a tile at a time.
func search(ctx context.Context, n int, around []int32, limit int, comparisons ...comparison) [][]match {
	const tall, wide = 192, 512
	s := searcher{order: leading(around, n), limit: limit, best: make([][]match, n), bars: slices.Repeat([]float32{leastCosine}, n)}
	for _, c := range comparisons {
		queries := c.queries(around)
		parallel.Chunks(n, wide, func(left, right int) {
			keys := kernel.Pack(c.keys(s.order[left:right]), kernel.BFloat16)
			var t tile
			for top, end := 0, min(len(around), right); top < end && ctx.Err() == nil; top += tall {
				bottom := min(end, top+tall)
				t.products.Resize(bottom-top, right-left)
				keys.Apply(t.products, queries.Slice(top, bottom), nil)
				s.merge(&t, top, left)
			}
		})
	}
	return s.best
}

// leading orders the numbers below n so that the given ones, which are in order, lead.
func leading(first []int32, n int) []int32 {
	order := append(make([]int32, 0, n), first...)
	for i := range int32(n) {
		if len(first) > 0 && first[0] == i {
			first = first[1:]
		} else {
			order = append(order, i)
		}
	}
	return order
}

type searcher struct {
	order []int32 // the row at each place
	limit int

	sync.Mutex
	best [][]match // by row
	bars []float32 // by place: the least score that could still enter a list
}

// A tile is a block of products, and the room to scan it.
type tile struct {
	products            matrix.Matrix
	rowBars, columnBars []float32
	hits                []int
}

// merge offers a tile's products to both their rows. It scans outside the lock,
// against bars that may be out of date and so can only let too much through.
func (s *searcher) merge(t *tile, top, left int) {
	height, width := t.products.Rows, t.products.Cols
	s.Lock()
	t.rowBars = append(t.rowBars[:0], s.bars[top:top+height]...)
	t.columnBars = append(t.columnBars[:0], s.bars[left:left+width]...)
	s.Unlock()

	t.hits = t.hits[:0]
	for i, bar := range t.rowBars {
		products := t.products.Row(i)
		for j := max(0, top+i+1-left); j < width; j++ {
			if j += firstAbove(products[j:], t.columnBars[j:], bar); j < width {
				t.hits = append(t.hits, i*width+j)
			}
		}
	}

	s.Lock()
	defer s.Unlock()
	for _, hit := range t.hits {
		a, b, score := top+hit/width, left+hit%width, t.products.Data[hit]
		s.offer(a, match{s.order[b], score})
		s.offer(b, match{s.order[a], score})
	}
}

// firstAbove returns the index of the first value that reaches its own bar or
// the common one, or else their number.
func firstAbove(values, bars []float32, common float32) int {
	bars = bars[:len(values)]
	for i, value := range values {
		if value >= common || value >= bars[i] {
			return i
		}
	}
	return len(values)
}

func (s *searcher) offer(place int, m match) {
	if m.score < s.bars[place] {
		return
	}
	list := &s.best[s.order[place]]
	if *list = offer(*list, m, s.limit); len(*list) == s.limit {
		s.bars[place] = (*list)[s.limit-1].score
	}
}
