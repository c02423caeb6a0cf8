// Package printable makes users' and peers' text safe to show. Start with [Text].
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Is reports whether a character can neither drive a terminal nor reorder what stands around it.
func Is(r rune) bool { return unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) }

// Text spells out every other character, line breaks included, as a Go escape.
func Text(text string) string { return Escape(text, Is) }

// Escape spells out each character that is not to be kept.
func Escape(text string, keep func(rune) bool) string {
	var b strings.Builder
	for _, r := range text {
		if keep(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
