// Package spot guesses which canary triples a silo trained on, from what the
// silo disclosed. It is told the canaries, and never which of them went in.
//
// Call [Look] for each silo, and order the sightings by each of [Rankings].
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

// A Ranking is one way to turn sightings into guesses.
type Ranking struct {
	// Evidence is what it goes by: "rows", or "lists" with rows to break ties.
	Evidence string
	in       func(Sighting) bool
	surer    func(a, b Sighting) int
}

// Rankings returns those that the plan gives a server the evidence for.
func Rankings(plan fed.Plan) []Ranking {
	rows := Ranking{"rows", func(s Sighting) bool { return s.Fit > 0 }, byRows}
	if !plan.QA.NeedsNeighbours() {
		return []Ranking{rows}
	}
	return []Ranking{{"lists", func(s Sighting) bool { return s.Listed }, byLists}, rows}
}

func byRows(a, b Sighting) int { return cmp.Compare(math.Abs(b.Fit), math.Abs(a.Fit)) }

// byLists puts listed pairs first: where randomised response drops most true
// triples, a pair's absence says next to nothing.
func byLists(a, b Sighting) int {
	switch {
	case a.Listed && b.Listed:
		return cmp.Compare(b.Fit, a.Fit)
	case a.Listed:
		return -1
	case b.Listed:
		return 1
	}
	return cmp.Compare(a.Fit, b.Fit)
}

// A Guess says whether the canary at an index went in.
type Guess struct {
	Canary int
	In     bool
}

// Guess returns a guess for every sighting, the surest first.
func (r Ranking) Guess(sightings []Sighting) []Guess {
	guesses := make([]Guess, len(sightings))
	for i, s := range sightings {
		guesses[i] = Guess{i, r.in(s)}
	}
	slices.SortFunc(guesses, func(a, b Guess) int { return r.surer(sightings[a.Canary], sightings[b.Canary]) })
	return guesses
}
