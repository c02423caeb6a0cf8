package graph

import "slices"

// An Entity is a line of a declared vocabulary.
type Entity struct {
	Name  string
	Types []string
}

// A Vocabulary numbers names in sorted order, so that an id says nothing about
// where or how often its name occurred.
type Vocabulary struct {
	names []string
	ids   map[string]int32
}

// NewVocabulary numbers the distinct names.
func NewVocabulary(names []string) *Vocabulary {
	ids := make(map[string]int32)
	var distinct []string
	for _, name := range names {
		if _, seen := ids[name]; !seen {
			ids[name] = 0
			distinct = append(distinct, name)
		}
	}
	slices.Sort(distinct)
	for id, name := range distinct {
		ids[name] = int32(id)
	}
	return &Vocabulary{distinct, ids}
}

// Len returns the number of names.
func (v *Vocabulary) Len() int { return len(v.names) }

// Names returns the names in order of id. The caller must not change them.
func (v *Vocabulary) Names() []string { return v.names }

// ID returns the number of a name, and whether the vocabulary has it.
func (v *Vocabulary) ID(name string) (int32, bool) {
	id, ok := v.ids[name]
	return id, ok
}

// Has reports whether the vocabulary has the name.
func (v *Vocabulary) Has(name string) bool {
	_, ok := v.ids[name]
	return ok
}
