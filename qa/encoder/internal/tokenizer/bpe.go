package tokenizer

import (
	"cmp"
	"container/heap"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// bytePairs is RoBERTa's model: it starts from a word's bytes and joins
// neighbours by a ranked list of merges.
type bytePairs struct {
	byteIDs     [256]int32
	merges      map[[2]int32]merge
	prefixSpace bool
}

type merge struct{ rank, id int32 }

func newBytePairs(vocabulary map[string]int32, merges []mergePair, prefixSpace bool) (*bytePairs, error) {
	b := &bytePairs{merges: make(map[[2]int32]merge, len(merges)), prefixSpace: prefixSpace}
	// The vocabulary spells a byte as itself where Latin-1 prints it, and the
	// other bytes, in order, as the characters from U+0100 on.
	spare := rune(0x100)
	for i := range b.byteIDs {
		spelling := rune(i)
		if spelling == ' ' || !unicode.IsPrint(spelling) {
			spelling, spare = spare, spare+1
		}
		id, ok := vocabulary[string(spelling)]
		if !ok {
			return nil, fmt.Errorf("its vocabulary lacks the byte %#02x", i)
		}
		b.byteIDs[i] = id
	}
	for rank, pair := range merges {
		left, hasLeft := vocabulary[pair[0]]
		right, hasRight := vocabulary[pair[1]]
		joined, hasJoined := vocabulary[pair[0]+pair[1]]
		if !hasLeft || !hasRight || !hasJoined {
			return nil, fmt.Errorf("its vocabulary lacks a part of the merge %q", pair)
		}
		b.merges[[2]int32{left, right}] = merge{int32(rank), joined}
	}
	return b, nil
}

// nextWord is GPT-2's pattern, less the look-ahead that words stands in for.
var nextWord = regexp.MustCompile(`^(?:'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^\t-\r\x85\pZ\pL\pN]+|[\t-\r\x85\pZ]+)`)

func (b *bytePairs) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if b.prefixSpace && !strings.HasPrefix(text, " ") {
			text = " " + text
		}
		for text != "" {
			word := nextWord.FindString(text)
			// A run of white space leaves its last character to what follows.
			if last, size := utf8.DecodeLastRuneInString(word); unicode.IsSpace(last) && size < len(word) && len(word) < len(text) {
				word = word[:len(word)-size]
			}
			if !yield(word) {
				return
			}
			text = text[len(word):]
		}
	}
}

// appendPieces always makes the best merge next, and the leftmost of equals.
// A queue keeps that from being quadratic in a long word.
func (b *bytePairs) appendPieces(ids []int32, word string) []int32 {
	const absorbed = -1
	type piece struct {
		id             int32
		previous, next int
	}
	pieces := make([]piece, len(word))
	for i := range pieces {
		pieces[i] = piece{b.byteIDs[word[i]], i - 1, i + 1}
	}
	mergeAt := func(at int) (merge, bool) {
		if at < 0 || pieces[at].next == len(pieces) {
			return merge{}, false
		}
		m, ok := b.merges[[2]int32{pieces[at].id, pieces[pieces[at].next].id}]
		return m, ok
	}
	var queue mergeQueue
	offer := func(at int) {
		if m, ok := mergeAt(at); ok {
			heap.Push(&queue, placedMerge{m, at})
		}
	}
	for at := range pieces {
		offer(at)
	}
	for len(queue) > 0 {
		best := heap.Pop(&queue).(placedMerge)
		if current, ok := mergeAt(best.at); !ok || current != best.merge {
			continue // An earlier merge took one of the two.
		}
		left := &pieces[best.at]
		right := &pieces[left.next]
		left.id, left.next, right.id = best.id, right.next, absorbed
		if left.next < len(pieces) {
			pieces[left.next].previous = best.at
		}
		offer(left.previous)
		offer(best.at)
	}
	for at := 0; at < len(pieces); at = pieces[at].next {
		ids = append(ids, pieces[at].id)
	}
	return ids
}

type placedMerge struct {
	merge
	at int
}

// mergeQueue implements [heap.Interface].
type mergeQueue []placedMerge

func (q mergeQueue) Len() int      { return len(q) }
func (q mergeQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *mergeQueue) Push(m any)   { *q = append(*q, m.(placedMerge)) }

func (q mergeQueue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].rank, q[j].rank), cmp.Compare(q[i].at, q[j].at)) < 0
}

func (q *mergeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
