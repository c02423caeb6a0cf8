package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// freebaseID matches a Freebase id in its dotted spelling. The fixed first
// digit and the alphabet without vowels tell it from a name like "g.w. tally".
var freebaseID = regexp.MustCompile(`^(m\.0[0-9b-df-hj-np-tv-z_]{2,}|g\.1[0-9b-df-hj-np-tv-z_]{6,})$`)

// parseName returns the one spelling of a name that every reader agrees on.
// Messages call the name what.
func parseName(what, text string) (string, error) {
	name := norm.NFC.String(trim(text)) // Programs differ on whether é is one character or two.
	if len(name) > 1 && name[1] == '.' && freebaseID.MatchString(name) {
		name = "/" + name[:1] + "/" + name[2:]
	}
	return name, checkText(what, name, graph.MaxName)
}

// parseNames parses a list, in which blanks and repeats say nothing.
func parseNames(what string, texts []string) ([]string, error) {
	var names []string
	for _, text := range texts {
		if trim(text) == "" {
			continue
		}
		name, err := parseName(what, text)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return distinct(names), nil
}

// distinct removes repeats in place, keeping the order.
func distinct(names []string) []string {
	seen := make(map[string]bool)
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// checkText checks that text can stand on one line of a file or a terminal.
func checkText(what, text string, limit int) error {
	if text == "" {
		return fmt.Errorf("the %s is empty; fill it in or delete the line", what)
	}
	if len(text) > limit {
		return fmt.Errorf("the %s %.40q… is %d bytes long; shorten it to %d", what, text, len(text), limit)
	}
	for i := range len(text) {
		if text[i] < ' ' || text[i] == unicode.MaxASCII {
			return fmt.Errorf("the %s %.80q holds the control character %U; remove it", what, text, text[i])
		}
	}
	return nil
}

// checkWritable checks that a reader would return the names as they are.
func checkWritable(names ...string) error {
	for _, name := range names {
		parsed, err := parseName("name", name)
		if err != nil || parsed != name || !utf8.ValidString(name) {
			return input.Errorf("the name %.80q would not be read back as it is; change it", name)
		}
	}
	return nil
}

// trim removes spaces, and the byte-order marks that joining files leaves.
func trim(s string) string {
	visible := func(b byte) bool { return ' ' < b && b < utf8.RuneSelf }
	if s != "" && visible(s[0]) && visible(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
