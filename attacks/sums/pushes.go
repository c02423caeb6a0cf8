package sums

import (
	"context"
	"maps"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// pushes reads rows off the gradients. With W the silos' last layers side by
// side, the gradient that answers a push is
//
//	Dot·Wᵀ(row[down] − row[up]) + 2·Square·Wᵀquery
//
// so least squares gives Wᵀrow for every entity that was pushed. The second
// term is small, and keeps to a few directions, which Sphere then shrinks.
func pushes(ctx context.Context, e Evidence) ([]attacks.Finding, error) {
	const axes = 256 // more add little but time
	repeats := make(map[attacks.Pair]float32)
	eachPush(e, func(p attacks.Pair, _ float32, _ []float32) { repeats[p]++ })
	pairs := slices.SortedFunc(maps.Keys(repeats), attacks.Pair.Compare)
	var entities []int32
	for _, p := range pairs {
		entities = append(entities, p.Head, p.Tail)
	}
	slices.Sort(entities)
	entities = slices.Compact(entities)
	place := make([]int32, e.Entities)
	for i, entity := range entities {
		place[entity] = int32(i)
	}

	// Each pair gives one equation, the mean of its repeats.
	totals, rivals := matrix.New(len(entities), e.Plan.QA.Hidden2), make([][]int32, len(entities))
	eachPush(e, func(p attacks.Pair, dot float32, gradient []float32) {
		kernel.Axpy(-1/(dot*repeats[p]), gradient, totals.Row(int(place[p.Head])))
		kernel.Axpy(1/(dot*repeats[p]), gradient, totals.Row(int(place[p.Tail])))
	})
	for _, p := range pairs {
		up, down := place[p.Head], place[p.Tail]
		rivals[up], rivals[down] = append(rivals[up], down), append(rivals[down], up)
	}
	return attacks.OnRows(ctx, "pushes", unmapped, entities, Sphere(solve(totals, rivals), axes))
}

// eachPush visits every push that moved something, as the pair of up and down.
func eachPush(e Evidence, visit func(p attacks.Pair, dot float32, gradient []float32)) {
	for _, round := range e.Rounds {
		for i, push := range round.Pushes[:round.Gradient.Rows] {
			if push.Dot > 0 && push.Up != push.Down {
				visit(attacks.Pair{Head: push.Up, Tail: push.Down}, push.Dot, round.Gradient.Row(i))
			}
		}
	}
}

// solve returns the rows whose differences from their rivals add up to the
// totals, by over-relaxed Gauss–Seidel with a ridge.
func solve(totals matrix.Matrix, rivals [][]int32) matrix.Matrix {
	const band, sweeps, ridge, relax = 128, 12, 0.1, 1.4
	rows := matrix.New(totals.Rows, totals.Cols)
	parallel.Chunks(rows.Cols, band, func(lo, hi int) {
		sum := make([]float32, hi-lo)
		for range sweeps {
			for i, others := range rivals {
				copy(sum, totals.Row(i)[lo:hi])
				for _, other := range others {
					kernel.Axpy(1, rows.Row(int(other))[lo:hi], sum)
				}
				row := rows.Row(i)[lo:hi]
				kernel.Combine(row, 1-relax, row, relax/(float32(len(others))+ridge), sum)
			}
		}
	})
	return rows
}
