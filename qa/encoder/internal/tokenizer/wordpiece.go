package tokenizer

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// wordPiece is BERT's model: it takes the longest known piece off the front of
// a word, again and again.
type wordPiece struct {
	vocabulary map[string]int32
	unknown    int32
	// prefix marks, in the vocabulary, a piece that does not start a word.
	prefix string
	// A word of more than maxLetters is unknown.
	maxLetters int
}

// words cuts at white space, and makes a word of each punctuation mark.
func (wordPiece) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(text) {
			for field != "" {
				end := strings.IndexFunc(field, isPunctuation)
				if end < 0 {
					end = len(field)
				} else if end == 0 {
					_, end = utf8.DecodeRuneInString(field)
				}
				if !yield(field[:end]) {
					return
				}
				field = field[end:]
			}
		}
	}
}

func (w wordPiece) appendPieces(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.maxLetters {
		return append(ids, w.unknown)
	}
	start := len(ids)
	for prefix := ""; word != ""; prefix = w.prefix {
		id, size := w.longestPiece(prefix, word)
		if size == 0 {
			return append(ids[:start], w.unknown)
		}
		ids, word = append(ids, id), word[size:]
	}
	return ids
}

// longestPiece returns a size of 0 if no piece starts the word.
func (w wordPiece) longestPiece(prefix, word string) (id int32, size int) {
	key := prefix + word
	for size := len(word); size > 0; size-- {
		if id, ok := w.vocabulary[key[:len(prefix)+size]]; ok {
			return id, size
		}
	}
	return 0, 0
}
