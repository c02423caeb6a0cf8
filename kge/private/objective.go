package private

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// relationWeight shrinks a relation's part of a gradient before clipping. A
// relation hears from many triples and an entity from few, so entities need
// nearly all of the length.
const relationWeight = 0.1

// An objective is the loss of one triple: in each direction, the mean hinge loss
// against tails drawn from the schema. It holds no triples, so one triple's
// gradient cannot depend on another.
type objective struct {
	model     kge.Model
	negatives int
	margin    float32

	parameters matrix.Matrix // the entities' rows, then the relations'
	entityRows int
	relations  []relationRows // as the schema lists them
}

type relationRows struct {
	Relation
	forward, inverse int32 // rows of the parameters
	inverted         bool
}

func newObjective(schema Schema, inverses func(string) bool, config kge.Config) objective {
	o := objective{
		model:      kge.ModelNamed(config.Model),
		negatives:  config.Negatives,
		margin:     float32(config.Margin),
		entityRows: schema.Entities.Len(),
	}
	next := int32(o.entityRows)
	for _, relation := range schema.Relations {
		r := relationRows{Relation: relation, forward: next}
		next++
		if inverses != nil && inverses(r.Name) {
			r.inverse, r.inverted = next, true
			next++
		}
		o.relations = append(o.relations, r)
	}
	o.parameters = matrix.New(int(next), config.Width())
	return o
}

// initialize points the entities in random directions and starts each relation
// as the identity, so that the few steps go to drawing linked entities together.
func (o *objective) initialize(dim int, random *rand.Rand) {
	for i := range o.parameters.Rows {
		row := o.parameters.Row(i)
		if i < o.entityRows {
			learn.Uniform(row, 1, random)
			kernel.Normalize(row)
			continue
		}
		// As a translation this is next to none. As a product, it is scaled to 1.
		for realPart := range dim {
			row[realPart] = 1e-4
		}
		o.model.Constrain(row)
	}
}

// An example is a sampled triple and the seed of its negatives.
type example struct {
	graph.Triple
	seed uint64
}

// A worker holds the scratch space for differentiating examples one at a time.
type worker struct {
	*objective
	source   *rand.PCG
	random   *rand.Rand
	gradient *learn.SparseRows

	tails                  []int32 // the true one, then the negatives
	scores, query, scratch []float32
}

func newWorker(o *objective) *worker {
	source, width := new(rand.PCG), o.parameters.Cols
	return &worker{
		objective: o,
		source:    source,
		random:    rand.New(source),
		gradient:  learn.NewSparseRows(o.parameters.Rows, width),
		tails:     make([]int32, 1+o.negatives),
		scores:    make([]float32, 1+o.negatives),
		query:     make([]float32, width),
		scratch:   make([]float32, 2*width),
	}
}

// differentiate returns an example's whole gradient, valid until the next call.
// A row that plays several parts, as in a self-loop, appears once with their sum.
func (w *worker) differentiate(e example) *learn.SparseRows {
	w.gradient.Reset()
	w.source.Seed(e.seed, 0)
	r := w.relations[e.Relation]
	w.addDirection(e.Head, r.forward, e.Tail, r.Tails)
	if r.inverted {
		w.addDirection(e.Tail, r.inverse, e.Head, r.Heads)
	}
	for _, id := range w.gradient.Touched() {
		gradient := w.gradient.Row(id)
		if int(id) >= w.entityRows {
			kernel.Scale(relationWeight, gradient)
			continue
		}
		// The part along a unit row would use up length, only to be normalised away.
		kernel.Axpy(-kernel.Dot(gradient, w.row(id)), w.row(id), gradient)
	}
	return w.gradient
}

// addDirection uses every negative and not only the hardest, because the mean
// of many is short and leaves the clipped length to the true pair.
func (w *worker) addDirection(head, relation, tail int32, admitted []int32) {
	w.tails[0] = tail
	for i := range w.negatives {
		w.tails[1+i] = admitted[w.random.IntN(len(admitted))]
	}
	w.model.Query(w.query, w.row(head), w.row(relation))
	w.model.Scores(w.scores, w.query, w.parameters, w.tails)

	share, pull := 1/float32(w.negatives), float32(0)
	for i, negative := range w.tails {
		if negative != tail && w.scores[i] > w.scores[0]-w.margin {
			w.backward(head, relation, negative, share)
			pull += share
		}
	}
	w.backward(head, relation, tail, -pull)
}

func (w *worker) backward(head, relation, tail int32, weight float32) {
	// Touching a new row may move the others, so all are touched before any is held.
	for _, id := range [...]int32{head, relation, tail} {
		w.gradient.Row(id)
	}
	w.model.Backward(
		kge.Rows{Head: w.gradient.Row(head), Relation: w.gradient.Row(relation), Tail: w.gradient.Row(tail)}, weight,
		kge.Rows{Head: w.row(head), Relation: w.row(relation), Tail: w.row(tail)}, w.query, w.scratch)
}

func (w *worker) row(id int32) []float32 { return w.parameters.Row(int(id)) }
