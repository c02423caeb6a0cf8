package study

import (
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Averaged opens one or more subjects of the same triples, and returns that of a
// server which has kept all their uploads.
func Averaged(open func(path string) (*Subject, error), paths []string) (_ *Subject, err error) {
	subjects := make([]*Subject, len(paths))
	for i, path := range paths {
		if subjects[i], err = open(path); err != nil {
			return nil, err
		}
	}
	first := subjects[0]
	if len(subjects) == 1 {
		return first, nil
	}
	all := *first
	all.equip, all.server = nil, nil
	all.Fronts = slices.DeleteFunc(slices.Clone(first.Fronts), func(f score.Front) bool {
		return f.Target != score.TargetEmbeddings || f.Adversary != score.Server
	})
	if len(all.Fronts) == 0 {
		return nil, input.Errorf("under fusion %s the server was given no rows, so %s has none to average", first.Plan.Fusion, first.Name)
	}
	for _, s := range subjects[1:] {
		if !slices.EqualFunc(first.Silos, s.Silos, sameTriples) || s.Plan.Fusion != first.Plan.Fusion {
			return nil, input.Errorf("%s and %s differ in their silos, entities, triples or fusion; average uploads of the same data", first.Name, s.Name)
		}
		all.Name += " + " + s.Name
	}
	all.Caveats = append(slices.Clone(first.Caveats), fmt.Sprintf("The attacks read the average of %d uploads, and nothing else that the server has.", len(subjects)))
	all.upload = func(silo string) (_ fed.Upload, err error) {
		uploads := make([]fed.Upload, len(subjects))
		for i, s := range subjects {
			if uploads[i], err = s.upload(silo); err != nil {
				return fed.Upload{}, err
			}
		}
		return attacks.Average(uploads...)
	}
	return &all, nil
}

func sameTriples(a, b score.Silo) bool {
	return a.Name == b.Name && slices.Equal(a.Truth.Triples, b.Truth.Triples) && slices.Equal(a.Truth.Entities.Names(), b.Truth.Entities.Names())
}
