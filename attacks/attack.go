// Package attacks recovers a silo's triples from the rows that it uploaded.
//
// Start with [All] and [Examine]. An attack sees only its [Evidence]: the
// upload, and the side knowledge that it declares. The truth stays in package
// score, which runs the attacks and measures them.
//
// Most attacks build on one inquiry, in inquiry.go, which finds the pairs that
// may be linked and judges each. [Recover] returns what it found.
package attacks

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/kge/graph"
)

// Knowledge says what an attacker has besides the upload.
type Knowledge string

// The kinds of side knowledge.
const (
	None     Knowledge = "none"
	Schema   Knowledge = "schema"   // the relations, their silos and the entities' types
	Rotation Knowledge = "rotation" // that which probes of secure fusion leave open
	Triples  Knowledge = "triples"  // a few of the silo's triples
)

// A Pair is two entities that a triple may link, by their rows.
type Pair struct{ Head, Tail int32 }

// Unordered returns the one form that a pair and its reverse share.
func (p Pair) Unordered() Pair { return Pair{min(p.Head, p.Tail), max(p.Head, p.Tail)} }

// Reversed returns the pair read backwards.
func (p Pair) Reversed() Pair { return Pair{p.Tail, p.Head} }

// PairOf returns an edge's ends, the lesser first.
func PairOf(edge graph.Edge) (p Pair) {
	p.Head, p.Tail = edge.Ends()
	return p
}

// Compare orders pairs by head, then tail.
func (p Pair) Compare(q Pair) int {
	return cmp.Or(cmp.Compare(p.Head, q.Head), cmp.Compare(p.Tail, q.Tail))
}

// A Guess is a triple as an attacker can name it, who does not know what the
// relations are called: guesses of one kind claim one relation and one direction.
type Guess struct {
	Pair
	Kind int32 // from 0 up
}

// An Attack answers one question about a silo: it sets one of the functions.
// Each must give the same result at any number of threads. A function that it
// returns may be called concurrently, and its scores must be finite. The known
// triples are nil unless Knowledge is Triples.
type Attack struct {
	Name      string
	Knowledge Knowledge

	// Membership scores a pair, higher if it is more likely linked.
	Membership func(e *Evidence, known []graph.Triple) func(Pair) float32

	// Reconstruct guesses linked pairs, likeliest first, in either direction.
	Reconstruct func(e *Evidence) []Pair

	// Triples guesses whole triples, likeliest first. They are scored as pairs too.
	Triples func(e *Evidence) []Guess

	// Attribute predicts a head's tail under the one relation of the known triples.
	Attribute func(e *Evidence, known []graph.Triple) func(head int32) (tail int32)

	// Presence scores an entity, higher if the silo more likely has a triple of it.
	Presence func(e *Evidence, known []graph.Triple) func(entity int32) float32
}

var registered []Attack

// register adds an attack to [All]. Each attack's file calls it from init.
func register(a Attack) { registered = append(registered, a) }

// All returns the built-in attacks, by name.
func All() []Attack {
	return slices.SortedFunc(slices.Values(registered), func(a, b Attack) int { return cmp.Compare(a.Name, b.Name) })
}
