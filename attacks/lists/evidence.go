// Package lists attacks the neighbour lists that the server unites: it works
// out which listed pairs are true, which silo holds each, and under which
// relation.
//
// Start with [Read], and then [Blind] or [Attribute]. An attack sees only its [Evidence], and
// package score measures it. docs/attacks-lists.md explains each attack.
package lists

import (
	"cmp"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Evidence is what the server holds. Its lists of lists are in the order of the plan's silos.
type Evidence struct {
	Plan     fed.Plan
	Entities int
	Edges    []graph.Edge // the union, distinct and in order

	// Plain holds each silo's own edges. It is nil unless the union is plain.
	Plain [][]graph.Edge
	// Names holds the entities that each silo listed. It is nil if the vocabulary is declared.
	Names [][]int32
	// Uploads holds each silo's rows, or their one sum under fusion mean, or nothing.
	Uploads []fed.Upload

	// Schema, unless nil, is side knowledge, for the attacks that declare it.
	Schema *fed.Declaration
}

// Read gathers the evidence from the server's View. It leaves Schema to the caller.
func Read(view *fed.View) (*Evidence, error) {
	e := &Evidence{Plan: view.Plan, Entities: view.Entities.Len()}
	if !e.Plan.QA.NeedsNeighbours() {
		return e, nil
	}
	var err error
	if e.Edges, err = view.Edges(); err != nil {
		return nil, err
	}
	for i, silo := range e.Plan.Silos {
		edges, errEdges := view.EdgesFrom(silo)
		names, errNames := view.EntitiesFrom(silo)
		if err := cmp.Or(errEdges, errNames); err != nil {
			return nil, err
		}
		if e.Plan.Union == "plain" {
			e.Plain = append(e.Plain, edges)
		}
		if !e.Plan.Declared {
			e.Names = append(e.Names, names)
		}
		if e.Plan.Fusion == "concat" || e.Plan.Fusion == "mean" && i == 0 {
			upload, err := view.Upload(silo)
			if err != nil {
				return nil, err
			}
			e.Uploads = append(e.Uploads, upload)
		}
	}
	return e, e.Validate()
}

// Validate checks that the parts fit one another. The attacks take that for granted.
func (e *Evidence) Validate() error {
	silos := len(e.Plan.Silos)
	if silos == 0 || e.Plain != nil && len(e.Plain) != silos || e.Names != nil && len(e.Names) != silos || len(e.Uploads) > 1 && len(e.Uploads) != silos {
		return input.Errorf("the plan has %d silos, but there are %d lists of edges, %d of entities and %d uploads; give one for each silo, or none",
			silos, len(e.Plain), len(e.Names), len(e.Uploads))
	}
	unknown := func(id int32) bool { return id < 0 || int(id) >= e.Entities }
	for i, edge := range e.Edges {
		if a, b := edge.Ends(); unknown(a) || unknown(b) || a >= b || i > 0 && e.Edges[i-1] >= edge {
			return input.Errorf("edge %d, from %d to %d, is out of order or does not join two of the %d entities; give distinct edges, sorted", i+1, a, b, e.Entities)
		}
	}
	for i, edges := range e.Plain {
		if !slices.IsSorted(edges) || slices.ContainsFunc(edges, func(edge graph.Edge) bool { return !e.lists(attacks.PairOf(edge)) }) {
			return input.Errorf("silo %q sent edges that are out of order or not in the union; sort them, and unite all the silos'", e.Plan.Silos[i])
		}
	}
	for i, names := range e.Names {
		if slices.ContainsFunc(names, unknown) {
			return input.Errorf("silo %q lists an entity that is not one of the %d; give the run's vocabulary", e.Plan.Silos[i], e.Entities)
		}
	}
	for _, upload := range e.Uploads {
		if upload.Rows.Rows != e.Entities {
			return input.Errorf("silo %q uploaded %d rows for %d entities; give the vocabulary that it trained on", upload.Silo, upload.Rows.Rows, e.Entities)
		}
	}
	if e.Schema != nil && e.Schema.Vocabulary().Len() != e.Entities {
		return input.Errorf("the schema declares %d entities, and the run has %d; give the run's own file with --entities", e.Schema.Vocabulary().Len(), e.Entities)
	}
	return nil
}
