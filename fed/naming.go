package fed

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/qa"
)

// This file is how an Answerer goes between names and entities. Under alignment
// that takes the silos and counts against their limits, so what it learns is kept.

// knownNames are the names that the server has.
type knownNames struct {
	mutex sync.RWMutex
	byID  []string         // empty for an entity that is still behind its pseudonym
	ids   map[string]int32 // nil unless names are aligned
}

func (v *View) knownNames() (*knownNames, error) {
	if !v.Plan.Align {
		return &knownNames{byID: v.Entities.Names()}, nil
	}
	k := &knownNames{byID: make([]string, v.Entities.Len()), ids: map[string]int32{}}
	names, err := store.ReadLines(v.path(lookedUpNames))
	pseudonyms, errPseudonyms := store.ReadLines(v.path(lookedUpPseudonyms))
	k.learn(v, names, pseudonyms)
	return k, cmp.Or(err, errPseudonyms)
}

func (k *knownNames) learn(v *View, names, pseudonyms []string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for i := range min(len(names), len(pseudonyms)) {
		if id, known := v.Entities.ID(pseudonyms[i]); known {
			k.byID[id], k.ids[names[i]] = names[i], id
		}
	}
}

// Name returns an entity's name. Under alignment it is empty unless the run's
// questions hold it, or [Answerer.Find] or [Answerer.Resolve] has come upon it.
func (a *Answerer) Name(id int32) string {
	a.names.mutex.RLock()
	defer a.names.mutex.RUnlock()
	return a.names.byID[id]
}

func (a *Answerer) id(name string) int32 {
	a.names.mutex.RLock()
	defer a.names.mutex.RUnlock()
	id, known := a.names.ids[name]
	if !a.view.Plan.Align {
		id, known = a.view.Entities.ID(name)
	}
	if !known {
		return qa.Unknown
	}
	return id
}

// Find returns the entity of each name, or [qa.Unknown].
func (a *Answerer) Find(ctx context.Context, names ...string) (ids []int32, err error) {
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return a.id(name) != qa.Unknown })
	if a.view.Plan.Align && len(unknown) > 0 {
		err = a.send(ctx, func() error {
			pseudonyms, err := a.council.spell(unknown)
			a.names.learn(a.view, unknown, pseudonyms)
			return err
		})
	}
	for _, name := range names {
		ids = append(ids, a.id(name))
	}
	return ids, err
}

// Resolve makes sure that [Answerer.Name] knows the entities.
func (a *Answerer) Resolve(ctx context.Context, ids ...int32) error {
	var pseudonyms []string
	for _, id := range ids {
		if a.Name(id) == "" {
			pseudonyms = append(pseudonyms, a.view.Entities.Names()[id])
		}
	}
	if pseudonyms == nil {
		return nil
	}
	return a.send(ctx, func() error {
		names, err := a.council.resolve(pseudonyms)
		a.names.learn(a.view, names, pseudonyms)
		return err
	})
}
