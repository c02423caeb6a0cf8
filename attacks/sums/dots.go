package sums

import (
	"context"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/matrix"
)

// dots is for a run in which every entity is a candidate. An entity's products
// with a set of queries are then a linear image of its joint row. It takes the
// earliest queries, from before tuning has moved the rows.
func dots(ctx context.Context, e Evidence) ([]attacks.Finding, error) {
	const enough = 512
	var products [][]float32
	for _, round := range e.Rounds {
		for i := range min(len(round.Dots)/e.Entities, enough-len(products)) {
			products = append(products, round.Dots[i*e.Entities:][:e.Entities])
		}
	}
	images, entities := matrix.New(e.Entities, max(1, len(products))), make([]int32, e.Entities)
	for entity := range entities {
		entities[entity] = int32(entity)
		for i, dots := range products {
			images.Row(entity)[i] = dots[entity]
		}
	}
	return attacks.OnRows(ctx, "dots", unmapped, entities, Sphere(images, len(e.Plan.Silos)*e.Plan.KGE.Width()))
}
