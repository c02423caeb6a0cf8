// Package insider attacks the other silos' triples from inside one silo: from
// the rows that come back to it, or from what secure fusion shows it.
//
// Start with [Read] and [Run]. An attack sees only its [Evidence], and package
// score measures it. docs/attacks-sums.md explains each attack.
package insider

import (
	"context"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/sums"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Knowledge is what every insider has besides its messages.
const Knowledge attacks.Knowledge = "own triples"

// Evidence is what a silo holds. It has rounds under secure fusion, and returned rows otherwise.
type Evidence struct {
	sums.Evidence
	Returned fed.Returned
	Own      []graph.Triple
}

// Read gathers the evidence from a silo's View. Its triples are handed in, as all side knowledge is.
func Read(own *fed.View, triples []graph.Triple) (e Evidence, err error) {
	e.Plan, e.Entities, e.Own = own.Plan, own.Entities.Len(), triples
	if e.Plan.Fusion == "secure" {
		e.Rounds, err = own.Rounds()
	} else {
		e.Returned, err = own.Returned()
	}
	return e, err
}

// Run runs every attack that the evidence allows. Once ctx is cancelled it
// returns early, with the error.
func Run(ctx context.Context, e Evidence) ([]attacks.Finding, error) {
	switch {
	case e.Plan.Fusion == "mean":
		return remainder(ctx, e)
	case e.Plan.Fusion == "concat":
		return []attacks.Finding{drift(ctx, e)}, ctx.Err()
	case !e.Plan.QA.NeedsNeighbours():
		return []attacks.Finding{answers(e)}, nil
	}
	known := make([]attacks.Pair, len(e.Own))
	for i, t := range e.Own {
		known[i] = attacks.Pair{Head: t.Head, Tail: t.Tail}
	}
	return []attacks.Finding{answers(e), sums.Walks(ctx, e.Evidence, known)}, ctx.Err()
}
