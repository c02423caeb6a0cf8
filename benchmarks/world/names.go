package world

import (
	"math/rand/v2"
	"strings"
)

var (
	onsets = []string{"b", "d", "l", "m", "n", "r", "s", "t", "v", "br", "dr", "th", "qu", "st", "tr"}
	vowels = []string{"a", "e", "i", "o", "u", "a", "e", "ai", "ia"}
	codas  = []string{"", "", "l", "n", "r", "s", "th"}
)

// word invents two open syllables, and some extra.
func word(rng *rand.Rand, extra int) string {
	var w strings.Builder
	for range 2 + extra {
		w.WriteString(pick(rng, onsets))
		w.WriteString(pick(rng, vowels))
	}
	return w.String()
}

// unique invents ever longer names until one is free, and takes it.
func unique(taken map[string]bool, invent func(extra int) string) string {
	for extra := 0; ; extra++ {
		if name := invent(extra); !taken[name] {
			taken[name] = true
			return name
		}
	}
}

// entityName fills a kind's form with invented words.
func entityName(rng *rand.Rand, k kind, extra int) string {
	name := kinds[k].form
	for strings.Contains(name, "%s") {
		w := word(rng, extra) + pick(rng, codas)
		name = strings.Replace(name, "%s", strings.ToUpper(w[:1])+w[1:], 1)
	}
	return name
}
