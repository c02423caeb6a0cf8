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
	v := &Vocabulary{ids: make(map[string]int32, len(names))}
	for _, name := range names {
		v.add(name)
	}
	return v.numbered()
}

func (v *Vocabulary) add(name string) {
	if !v.Has(name) {
		v.ids[name], v.names = int32(len(v.names)), append(v.names, name)
	}
}

// numbered puts the names in order, unless they came so, as a stored vocabulary's do.
func (v *Vocabulary) numbered() *Vocabulary {
	if !slices.IsSorted(v.names) {
		slices.Sort(v.names)
		for id, name := range v.names {
			v.ids[name] = int32(id)
		}
	}
	return v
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
