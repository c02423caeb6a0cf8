package report

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/fedpriv/fedpriv/internal/printable"
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.From(sans, size), Handler: plot.DefaultTextHandler}
}

// A typesetter turns text into what a figure's format can show.
type typesetter func(string) string

// withinFont is the typesetter for PDF, which has only the embedded font:
// Latin, Greek and Cyrillic. Other characters are spelled out, not left blank.
func withinFont(s string) string {
	face := font.DefaultCache.Lookup(sans, 1).Face
	return printable.Escape(printable.Text(s), func(r rune) bool {
		glyph, err := face.GlyphIndex(nil, r)
		return err == nil && glyph != 0
	})
}

// fit breaks text, after a space or a comma where it can, into lines no wider
// than width. An ellipsis stands for what the given number of lines cannot hold.
func (t typesetter) fit(s string, style text.Style, width vg.Length, lines int) string {
	var done []string
	for rest := []rune(t(s)); len(rest) > 0; {
		end, pause := 1, 0
		for ; end < len(rest) && style.Width(string(rest[:end+1])) <= width; end++ {
			if rest[end] == ' ' || rest[end] == ',' {
				pause = end + 1
			}
		}
		if end < len(rest) && len(done) == lines-1 {
			done = append(done, string(rest[:end-1])+"…")
			break
		}
		if end < len(rest) && pause > 0 {
			end = pause
		}
		done, rest = append(done, strings.TrimSpace(string(rest[:end]))), rest[end:]
	}
	return strings.Join(done, "\n")
}
