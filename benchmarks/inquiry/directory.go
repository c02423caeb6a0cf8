package inquiry

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A directory finds entities by how their names are written.
type directory struct {
	names []string // by entity; empty for one that alignment hid when the run was opened
	// index is built when a name is first not spelt exactly.
	index func() index
}

type index struct {
	keys  []string // by entity: see keyOf
	byKey map[string][]int32
	// longest is the most words in any key.
	longest int
}

func newDirectory(names []string) *directory {
	return &directory{names, sync.OnceValue(func() index {
		x := index{keys: make([]string, len(names)), byKey: make(map[string][]int32, len(names))}
		for id, name := range names {
			if key := keyOf(name); key != "" {
				x.keys[id], x.byKey[key] = key, append(x.byKey[key], int32(id))
				x.longest = max(x.longest, strings.Count(key, " ")+1)
			}
		}
		return x
	})}
}

// keyOf drops what people leave out when they type a name: case, accents and punctuation.
func keyOf(text string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	return strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return !inWord(r) }), " ")
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

// best returns the entities whose keys fit best, at most limit of them. A fit of 0 is none.
func (d *directory) best(limit int, fit func(key string) float64) []int32 {
	type match struct {
		id  int32
		fit float64
	}
	var matches []match
	for id, key := range d.index().keys {
		if key == "" {
			continue
		}
		if f := fit(key); f > 0 {
			matches = append(matches, match{int32(id), f})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.fit, a.fit), cmp.Compare(a.id, b.id)) })
	ids := make([]int32, min(limit, len(matches)))
	for i := range ids {
		ids[i] = matches[i].id
	}
	return ids
}

// complete returns the names that begin with the text, then those with a later
// word that does, the shortest first.
func (d *directory) complete(text string, limit int) []int32 {
	typed := keyOf(text)
	if typed == "" {
		return nil
	}
	laterWord := " " + typed
	return d.best(limit, func(key string) float64 {
		switch brevity := float64(len(typed)) / float64(len(key)); {
		case strings.HasPrefix(key, typed):
			return 1 + brevity
		case strings.Contains(key, laterWord):
			return brevity
		}
		return 0
	})
}

// resemble returns the names that stand in the text with a few letters wrong:
// those that have over half their trigrams in it, and the more the better.
func (d *directory) resemble(text string, limit int) []int32 {
	eachTrigram := func(key string, visit func(trigram uint32)) {
		trigram := uint32(' ')<<8 | uint32(key[0])
		for i := 1; i <= len(key); i++ {
			next := byte(' ')
			if i < len(key) {
				next = key[i]
			}
			trigram = trigram<<8&0xffffff | uint32(next)
			visit(trigram)
		}
	}
	typed, present := keyOf(text), map[uint32]bool{}
	if typed == "" {
		return nil
	}
	eachTrigram(typed, func(trigram uint32) { present[trigram] = true })
	return d.best(limit, func(key string) float64 {
		shared := 0
		eachTrigram(key, func(trigram uint32) {
			if present[trigram] {
				shared++
			}
		})
		if 2*shared < len(key) {
			return 0
		}
		return float64(shared*shared) / float64(len(key))
	})
}

// Complete returns up to limit entity names that the text could be the start of.
func (in *Inquiry) Complete(text string, limit int) []string {
	names := []string{}
	for _, id := range in.names.complete(text, limit) {
		names = append(names, in.names.names[id])
	}
	return names
}

// name falls back on the start of the pseudonym, which is all that an aligned server has.
func (in *Inquiry) name(id int32) string {
	const shown = 8
	if name := in.answerer.Name(id); name != "" {
		return name
	}
	pseudonym := in.view.Entities.Names()[id]
	return "#" + pseudonym[:min(shown, len(pseudonym))]
}
