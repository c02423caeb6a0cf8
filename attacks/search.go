package attacks

import (
	"context"
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

const (
	neighbourCount = 20
	// leastCosine spares the search the many pairs that chance brings this close.
	leastCosine = 0.125
)

// A match is a row and its product with another.
type match struct {
	row   int32
	score float32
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

// search returns each unit row's nearest others, best first. It compares only
// pairs that include one of count evenly spaced rows, each pair once and a tile
// at a time.
func search(ctx context.Context, rows matrix.Matrix, count int) [][]match {
	const tall, wide = 192, 512
	s := searcher{order: sampleFirst(rows.Rows, count), best: make([][]match, rows.Rows)}
	s.bars = slices.Repeat([]float32{leastCosine}, rows.Rows)
	sample := rows
	if count < rows.Rows {
		sample = rows.Gather(s.order[:count])
	}
	parallel.Chunks(rows.Rows, wide, func(left, right int) {
		columns := kernel.Pack(rows.Gather(s.order[left:right]), kernel.BFloat16)
		var t tile
		for top, end := 0, min(count, right); top < end && ctx.Err() == nil; top += tall {
			bottom := min(end, top+tall)
			t.products.Resize(bottom-top, right-left)
			columns.Apply(t.products, sample.Slice(top, bottom), nil)
			s.merge(&t, top, left)
		}
	})
	return s.best
}

// sampleFirst orders the numbers below n so that an even sample of count leads.
func sampleFirst(n, count int) []int32 {
	order := spread(n, count)
	for i, next := int32(0), 0; len(order) < n; i++ {
		if next < count && order[next] == i {
			next++
		} else {
			order = append(order, i)
		}
	}
	return order
}

type searcher struct {
	order []int32 // the row at each place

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
	if *list = offer(*list, m, neighbourCount); len(*list) == neighbourCount {
		s.bars[place] = (*list)[neighbourCount-1].score
	}
}
