package fed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/align"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// This file is how the parties come to one vocabulary: it is declared, or it is
// the union of the silos' names, or of pseudonyms that stand for those.

// ownNamesFile is where an aligned silo keeps its real names, to align again when questions are asked.
const ownNamesFile = "own-names.txt"

// agreeVocabulary is the server's side.
func (c *council) agreeVocabulary(declared []string) error {
	names := declared
	if !c.view.Plan.Declared {
		own := make([][]string, len(c.silos))
		err := c.each(func(i int, silo link) error {
			first, err := silo.ask(wire.Request_NAMES)
			if err != nil {
				return err
			}
			own[i], err = silo.receiveNames(first)
			return err
		})
		for i, silo := range c.silos {
			err = cmp.Or(err, store.WriteLines(c.view.path(namesFile(silo.peer)), own[i]))
		}
		if err != nil {
			return err
		}
		names = slices.Concat(own...)
	}
	entities := graph.NewVocabulary(names)
	if err := cmp.Or(c.view.Plan.checkMemory("the server", entities.Len(), c.view.Plan.serverBytes(entities.Len())), c.view.keepVocabulary(entities)); err != nil {
		return err
	}
	if err := c.each(func(_ int, silo link) error { return silo.sendNames(c.view.Entities.Names()) }); err != nil {
		return err
	}
	return c.agreeKeys()
}

// align lets the silos learn their names' pseudonyms, if the plan asks for that.
func (c *council) align() error {
	if !c.view.Plan.Align {
		return nil
	}
	if err := c.start(&wire.Request{Kind: wire.Request_ALIGNMENT}); err != nil {
		return err
	}
	return align.Align(align.Params{Silos: len(c.silos)}, c.exchange("alignment"))
}

// spell returns how the vocabulary spells each of the server's own names.
func (c *council) spell(names []string) ([]string, error) {
	if !c.view.Plan.Align {
		return names, nil
	}
	entries, err := align.Lookup(align.Params{Silos: len(c.silos)}, c.exchange("alignment"), names)
	return entries, blameSilos(err)
}

// resolve returns the names behind entries of the vocabulary.
func (c *council) resolve(entries []string) ([]string, error) {
	if !c.view.Plan.Align {
		return entries, nil
	}
	names, err := align.Resolve(align.Params{Silos: len(c.silos)}, c.exchange("alignment"), entries)
	return names, blameSilos(err)
}

func (r *siloRun) startAlignment() (err error) {
	limits, account := r.keeper.alignmentLimits(r.plan.Run)
	if r.aligned, err = align.NewSilo(r.session, r.Secret.Derive("alignment"), r.names, limits); err != nil {
		return err
	}
	r.responders["alignment"] = r.aligned
	return cmp.Or(account(r.aligned), r.sending("its names, blinded, to the other silos"))
}

// spellings returns the vocabulary's entry for each of the silo's names.
func (r *siloRun) spellings() ([]string, error) {
	if !r.plan.Align {
		return r.names, nil
	}
	if r.aligned == nil || r.aligned.Pseudonyms() == nil {
		return nil, errors.New("the server skipped the alignment")
	}
	return r.aligned.Pseudonyms(), nil
}

func (r *siloRun) sendNames() error {
	entries, err := r.spellings()
	if err := cmp.Or(err, r.sending(fmt.Sprintf("the list of its entities (pseudonyms: %t)", r.plan.Align))); err != nil {
		return err
	}
	// Pseudonyms in the order of their names would help to guess those.
	return r.server.sendNames(slices.Sorted(slices.Values(entries)))
}

func (r *siloRun) takeVocabulary(first *wire.Message) error {
	names, err := r.server.receiveNames(first)
	if err != nil {
		return err
	}
	entities := graph.NewVocabulary(names)
	// A server that could vary the vocabulary would learn from a failure which names the silo holds.
	if r.plan.Declared && !slices.Equal(entities.Names(), r.Declared.Vocabulary().Names()) {
		return refuse("a declared vocabulary that is not the one that this silo was given with --entities")
	}
	entries, err := r.spellings()
	// The silo's own triples are left out, lest a server count them by asking for ever longer rows.
	if err := cmp.Or(err, r.plan.checkMemory("this silo", entities.Len(), r.plan.siloBytes(entities.Len()))); err != nil {
		return err
	}
	if r.plan.Align {
		r.Facts = slices.Clone(r.Facts)
		entryOf := func(name string) string {
			i, _ := slices.BinarySearch(r.names, name)
			return entries[i]
		}
		for i, fact := range r.Facts {
			r.Facts[i].Head, r.Facts[i].Tail = entryOf(fact.Head), entryOf(fact.Tail)
		}
	}
	if r.source, err = r.newSource(r.plan, entities, r.keeper); err != nil {
		return err
	}
	r.session = nil // those keys are not bound to the vocabulary
	return r.view.keepVocabulary(entities)
}
