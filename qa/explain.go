package qa

import (
	"slices"

	"github.com/fedpriv/fedpriv/matrix"
)

// Walks are the scored walks from one question's topic.
type Walks struct {
	ends, parents []int32
	scores        []float32
}

// Explain scores one question whose topic is known. The walks are nil unless
// the ranker scores walks.
func Explain(ranker Ranker, example Example) (Scores, *Walks, error) {
	scored, err := ranker.Score([]Example{example})
	if err != nil {
		return Scores{}, nil, err
	}
	p, walks := ranker.(*path)
	if !walks {
		return scored[0], nil, nil
	}
	// Training returns to the same steps in every epoch. Questions that come one
	// by one seldom do, and would slowly fill memory with the whole graph's.
	for _, entity := range p.lists.entities {
		p.features.pairs[entity] = matrix.Matrix{}
	}
	tree := &p.trees[0]
	return scored[0], &Walks{slices.Clone(tree.ends), slices.Clone(tree.parents), slices.Clone(tree.scores)}, nil
}

// Best returns the entities on the best-scored walk that ends on a candidate,
// from the topic on; nil if none does.
func (w *Walks) Best(candidate int32) (entities []int32) {
	best := int32(-1)
	for walk, end := range w.ends {
		if end == candidate && (best < 0 || w.scores[walk] > w.scores[best]) {
			best = int32(walk)
		}
	}
	for walk := best; walk >= 0; walk = w.parents[walk] {
		entities = append(entities, w.ends[walk])
	}
	slices.Reverse(entities)
	return entities
}
