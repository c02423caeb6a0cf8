// Package sums attacks the messages of secure fusion: the queries and pushes
// that every party sees, and the sums that the server gets back.
//
// Start with [Server]. An attack sees only its [Evidence], and package score
// measures it. docs/attacks-sums.md explains each attack.
package sums

import (
	"context"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// Evidence is what a party kept of secure fusion.
type Evidence struct {
	Plan     fed.Plan
	Entities int
	Rounds   []fed.Round
	// Names holds the entities that each silo listed. Only the server has them,
	// and only if the vocabulary is not declared.
	Names [][]int32
}

// Read gathers the evidence from the server's View. It leaves out the neighbour lists.
func Read(server *fed.View) (e Evidence, err error) {
	e = Evidence{Plan: server.Plan, Entities: server.Entities.Len()}
	if e.Rounds, err = server.Rounds(); err != nil || e.Plan.Declared {
		return e, err
	}
	e.Names = make([][]int32, len(e.Plan.Silos))
	for i, silo := range e.Plan.Silos {
		if e.Names[i], err = server.EntitiesFrom(silo); err != nil {
			return e, err
		}
	}
	return e, nil
}

// Server runs every attack that the server's evidence allows. Once ctx is
// cancelled it returns early, with the error.
func Server(ctx context.Context, e Evidence) ([]attacks.Finding, error) {
	findings, err := pushes(ctx, e)
	if err != nil {
		return nil, err
	}
	if e.Plan.QA.NeedsNeighbours() {
		return append(findings, Walks(ctx, e, nil)), ctx.Err()
	}
	more, err := dots(ctx, e)
	return append(findings, more...), err
}

// tiny keeps a zero from dividing.
const tiny = 1e-12

// unmapped is the model that rows are attacked as once an unknown linear map
// has mixed their coordinates. Only a translation survives that.
const unmapped = "transe"

// Sphere undoes a linear map as far as can be done blind: it returns the rows
// along their k principal axes, the greater half shrunk to one spread.
func Sphere(rows matrix.Matrix, k int) matrix.Matrix {
	axes, spreads := learn.Principal(rows, min(k, rows.Cols))
	floor := spreads[len(spreads)/2] + 1e-4*spreads[0] + tiny // the lesser axes hold rounding and drift
	for i, spread := range spreads {
		kernel.Scale(1/max(spread, floor), axes.Row(i))
	}
	round := matrix.New(rows.Rows, axes.Rows)
	kernel.MatMulNT(round, rows, axes)
	return round
}
