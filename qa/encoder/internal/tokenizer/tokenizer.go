// Package tokenizer gives the token ids that Hugging Face's tokenizers library
// gives, for the tokenizers of the BERT and RoBERTa families. It refuses every
// other kind.
//
// Start with [Load]. A text is split around its added tokens, such as [MASK];
// the rest is normalised, cut into words, and each word cut into pieces.
package tokenizer

import (
	"iter"
	"strings"
)

// A Tokenizer turns texts into token ids. It is safe for concurrent use.
type Tokenizer struct {
	// Mask is the text of the mask token.
	Mask string
	// Size is one more than the largest id.
	Size int

	// Some added tokens are sought in the raw text, and some in the normalised.
	raw, normalized addedTokens
	normalizer      normalizer
	model           model
	first, last     int32
}

// A model cuts normalised text that is free of added tokens.
type model interface {
	words(text string) iter.Seq[string]
	appendPieces(ids []int32, word string) []int32
}

// Encode returns the ids of a text between the model's opening and closing
// tokens. The text is cut so that there are at most limit in all, which must
// be 2 or more. Bytes that are not UTF-8 are read as U+FFFD.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	ids := []int32{t.first}
	for _, span := range t.spans(strings.ToValidUTF8(text, "\uFFFD")) {
		if span.added {
			ids = append(ids, span.id)
			continue
		}
		for word := range t.model.words(span.text) {
			if len(ids) >= limit {
				break
			}
			ids = t.model.appendPieces(ids, word)
		}
	}
	return append(ids[:min(len(ids), limit-1)], t.last)
}

// spans splits a text into added tokens and the normalised text between them.
func (t *Tokenizer) spans(text string) (spans []span) {
	for _, s := range t.raw.split(text) {
		if s.added {
			spans = append(spans, s)
		} else {
			spans = append(spans, t.normalized.split(t.normalizer.apply(s.text))...)
		}
	}
	return spans
}
