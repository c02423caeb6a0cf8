package tokenizer

import (
	"strings"
	"unicode"
)

// An addedToken is matched whole wherever it occurs, even inside a word.
type addedToken struct {
	ID      int32
	Content string
	// LStrip and RStrip make it swallow the white space before and after it.
	LStrip, RStrip bool
	Normalized     bool
	SingleWord     bool `json:"single_word"`
}

// addedTokens lists tokens under their first byte.
type addedTokens map[byte][]addedToken

// A span is an added token or a stretch of other text, which is never empty.
type span struct {
	added bool
	id    int32
	text  string
}

func (a addedTokens) split(text string) (spans []span) {
	for text != "" {
		at, token, found := a.find(text)
		before, after := text[:at], text[at+len(token.Content):]
		if token.LStrip {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if token.RStrip {
			after = strings.TrimLeftFunc(after, unicode.IsSpace)
		}
		if before != "" {
			spans = append(spans, span{text: before})
		}
		if found {
			spans = append(spans, span{added: true, id: token.ID})
		}
		text = after
	}
	return spans
}

// find returns the longest of the tokens that occur first, or else len(text).
func (a addedTokens) find(text string) (at int, longest addedToken, found bool) {
	for at := range len(text) {
		for _, token := range a[text[at]] {
			if len(token.Content) > len(longest.Content) && strings.HasPrefix(text[at:], token.Content) {
				longest = token
			}
		}
		if longest.Content != "" {
			return at, longest, true
		}
	}
	return len(text), addedToken{}, false
}
