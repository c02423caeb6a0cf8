package tokenizer

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// normalizer is Hugging Face's BertNormalizer. The zero value changes nothing.
type normalizer struct {
	CleanText    bool  `json:"clean_text"`
	SpaceHan     bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"` // If nil, it follows Lowercase.
	Lowercase    bool
}

func (n normalizer) apply(text string) string {
	if n.CleanText {
		text = strings.Map(clean, text)
	}
	if n.SpaceHan {
		text = spaceHan(text)
	}
	if n.StripAccents == nil && n.Lowercase || n.StripAccents != nil && *n.StripAccents {
		text = strings.Map(dropAccent, norm.NFD.String(text))
	}
	if n.Lowercase {
		// İ is the one letter whose lower case is two, which ToLower cannot give.
		text = strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
	}
	return text
}

// clean drops invisible characters and makes all white space a plain space.
func clean(r rune) rune {
	switch {
	case r == '\t' || r == '\n' || r == '\r':
		return ' '
	case r == unicode.ReplacementChar || isInvisible(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

func dropAccent(r rune) rune {
	if isAccent(r) {
		return -1
	}
	return r
}

// spaceHan makes a word of every Chinese character.
func spaceHan(text string) string {
	var spaced strings.Builder
	for _, r := range text {
		if unicode.Is(han, r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}
