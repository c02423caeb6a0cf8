package kge

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A worker runs one task a round. While it does, the rows of the task's two
// buckets are its own.
type worker struct {
	*trainer
	random            *rand.Rand
	relationGradients *learn.SparseRows

	// tails holds the true tail and then the negatives. Each triple replaces
	// the oldest negative only: every one is still a uniform draw, and all
	// but the newest are already in the cache.
	tails  []int32
	scores []float32

	lessons []lesson

	query, rivalQuery, scratch                []float32
	headGradient, tailGradient, rivalGradient []float32
}

func newWorker(t *trainer) *worker {
	const apart = 32 // spare values, so that no two workers write to one cache line
	width, tails := t.config.Width(), 1+t.config.Negatives
	row := func() []float32 { return make([]float32, width) }
	return &worker{
		trainer:           t,
		random:            learn.Fork(t.random),
		relationGradients: learn.NewSparseRows(t.relations.Rows, width),
		tails:             make([]int32, tails, tails+apart),
		scores:            make([]float32, tails, tails+apart),
		query:             row(), rivalQuery: row(), scratch: make([]float32, 2*width),
		headGradient: row(), tailGradient: row(), rivalGradient: row(),
	}
}

// A lesson is a triple, and all that is drawn for its step.
type lesson struct {
	graph.Triple
	negative      int32 // joins the negatives after the step
	wrongRelation int32 // or none
}

const none = -1

func (w *worker) run(round, bucket int) {
	w.plan(round, bucket)
	negatives := w.tails[1:]
	for i, l := range w.lessons {
		w.step(l, w.lessons[min(i+1, len(w.lessons)-1)])
		negatives[i%len(negatives)] = l.negative
	}
}

// plan draws a task's first negatives and all its lessons. In a loop of their
// own, their cache misses overlap, and each step knows what the next will read.
func (w *worker) plan(round, bucket int) {
	w.lessons = w.lessons[:0]
	task := w.schedule.tasks[round][bucket]
	if len(task) == 0 {
		return
	}
	shuffle(task, w.random)
	own, partner := w.schedule.members(bucket), w.schedule.members(bucket^round)
	draw := func() int32 {
		i := w.random.IntN(len(own) + len(partner))
		if i < len(own) {
			return own[i]
		}
		return partner[i-len(own)]
	}
	for i := range w.tails[1:] {
		w.tails[1+i] = draw()
	}
	for _, index := range task {
		w.lessons = append(w.lessons, lesson{Triple: w.triples[index]})
	}
	for i, index := range task {
		w.lessons[i].negative, w.lessons[i].wrongRelation = draw(), w.drawWrongRelation(int(index))
	}
}

// drawWrongRelation draws a relation, and returns it unless it links the triple's pair.
func (w *worker) drawWrongRelation(index int) int32 {
	if w.config.RelationMargin == 0 {
		return none
	}
	if relation := w.random.Int32N(int32(w.relations.Rows)); !w.alsoHolds(index, relation) {
		return relation
	}
	return none
}

// step descends on two hinge losses: the triple against its hardest wrong
// tail, and against its own pair under a wrong relation. It asks for the rows of
// the next step one at a time, since a core can wait for only so many lines.
func (w *worker) step(l, next lesson) {
	t, wrongRelation := l.Triple, l.wrongRelation
	w.entities.Prefetch(next.Head)
	w.model.Query(w.query, w.entity(t.Head), w.relations.Row(int(t.Relation)))
	w.tails[0] = t.Tail
	w.model.Scores(w.scores, w.query, w.entities.Matrix, w.tails)
	w.entities.Prefetch(next.Tail)
	wrongTail, tailTooClose := w.rivalTail()
	relationTooClose := wrongRelation != none && w.rivals(t, wrongRelation)
	w.entities.Prefetch(l.negative)
	if !tailTooClose && !relationTooClose {
		return
	}

	clear(w.headGradient)
	clear(w.tailGradient)
	var pull float32
	if relationTooClose {
		pull++
		w.backward(graph.Triple{Head: t.Head, Relation: wrongRelation, Tail: t.Tail}, 1, w.rivalQuery, w.tailGradient)
	}
	if tailTooClose {
		pull++
		clear(w.rivalGradient)
		w.backward(graph.Triple{Head: t.Head, Relation: t.Relation, Tail: wrongTail}, 1, w.query, w.rivalGradient)
	}
	w.backward(t, -pull, w.query, w.tailGradient)

	w.entities.Descend(t.Head, w.headGradient)
	w.entities.Descend(t.Tail, w.tailGradient)
	if tailTooClose {
		w.entities.Descend(wrongTail, w.rivalGradient)
	}
}

// rivalTail returns the best-scoring negative, and whether it is within the margin.
func (w *worker) rivalTail() (tail int32, tooClose bool) {
	bar := w.scores[0] - float32(w.config.Margin)
	for i, negative := range w.tails {
		if w.scores[i] > bar && negative != w.tails[0] {
			bar, tail, tooClose = w.scores[i], negative, true
		}
	}
	return tail, tooClose
}

// rivals reports whether a wrong relation scores within the margin of the
// triple's own. It leaves its query in rivalQuery.
func (w *worker) rivals(t graph.Triple, relation int32) bool {
	w.model.Query(w.rivalQuery, w.entity(t.Head), w.relations.Row(int(relation)))
	w.model.Scores(w.scores[1:2], w.rivalQuery, w.entities.Matrix, w.tails[:1])
	return w.scores[1] > w.scores[0]-float32(w.config.RelationMargin)
}

// alsoHolds reports whether a relation links the pair of a triple. A pair's
// triples lie side by side, in order of relation.
func (w *worker) alsoHolds(index int, relation int32) bool {
	t, direction := w.triples[index], 1
	if relation < t.Relation {
		direction = -1
	}
	for i := index; i >= 0 && i < len(w.triples) && w.triples[i].Head == t.Head && w.triples[i].Tail == t.Tail; i += direction {
		if w.triples[i].Relation == relation {
			return true
		}
	}
	return false
}

func (w *worker) backward(t graph.Triple, weight float32, query, tailGradient []float32) {
	w.model.Backward(
		Rows{w.headGradient, w.relationGradients.Row(t.Relation), tailGradient}, weight,
		Rows{w.entity(t.Head), w.relations.Row(int(t.Relation)), w.entity(t.Tail)}, query, w.scratch)
}

func (w *worker) entity(id int32) []float32 { return w.entities.Row(int(id)) }
