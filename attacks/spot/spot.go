// Package spot guesses which canary triples a silo trained on, from what the
// silo disclosed. It is told the canaries, and never which of them went in.
//
// Call [Look] for each silo, and give the sightings to [ByLists] and [ByRows].
package spot

import (
	"cmp"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Canary is a triple that may have been planted. Those of one silo share a relation.
type Canary struct{ Head, Tail int32 }

// A Sighting is the evidence on one canary.
type Sighting struct {
	// Listed says that its pair is among the silo's edges.
	Listed bool
	// Fit is how much better its rows fit the relation than the median canary's do.
	Fit float64
}

// Look returns the evidence on each of a silo's canaries.
func Look(plan fed.Plan, seen fed.Disclosure, canaries []Canary) []Sighting {
	sightings := make([]Sighting, len(canaries))
	for i, fit := range fits(seen.Rows, plan.KGE.Width() > plan.KGE.Dim, canaries) {
		_, listed := slices.BinarySearch(seen.Edges, graph.NewEdge(canaries[i].Head, canaries[i].Tail))
		sightings[i] = Sighting{listed, fit}
	}
	return sightings
}

// A Guess says whether the canary at an index went in.
type Guess struct {
	Canary int
	In     bool
}

// ByLists guesses every canary from the edges alone. The listed come first:
// where randomised response drops most true triples, absence says next to nothing.
func ByLists(sightings []Sighting) []Guess {
	var listed, absent []Guess
	for i, s := range sightings {
		if s.Listed {
			listed = append(listed, Guess{i, true})
		} else {
			absent = append(absent, Guess{i, false})
		}
	}
	return append(listed, absent...)
}

// ByRows guesses every canary from the rows alone, the surest first.
func ByRows(sightings []Sighting) []Guess {
	guesses := make([]Guess, len(sightings))
	for i, s := range sightings {
		guesses[i] = Guess{i, s.Fit > 0}
	}
	sureness := func(g Guess) float64 { return math.Abs(sightings[g.Canary].Fit) }
	slices.SortFunc(guesses, func(a, b Guess) int { return cmp.Compare(sureness(b), sureness(a)) })
	return guesses
}
