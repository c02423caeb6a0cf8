package qa

import (
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// path scores every walk from the topic through the neighbour lists as the sum
// of its steps, and a candidate by the softmax mass of the walks that end on it.
//
// The lists have no labels. A step's score is the dot product of what the
// question wants at that hop (see reader) with what a small network makes of
// the two entities' rows (see features), so the ranker has to work out from the
// rows what kind of edge it is on. It leaves the rows as they are.
type path struct {
	blueprint
	weights  learn.Weights
	reader   *reader
	features *features
	network  *learn.MLP
	memory   *memory

	// Dropout takes a step's mask from these by its hash with the batch's salt,
	// so that both passes over the step agree. A salt of 0 turns it off.
	masks matrix.Matrix
	salt  uint32

	lists  batchLists
	steps  matrix.Matrix // the network's output for each step in lists
	trees  []walkTree
	taught matrix.Matrix // the features of the steps that a batch teaches about

	stepGradients *learn.SparseRows
}

func newPath(b blueprint) Ranker {
	p := &path{blueprint: b, features: newFeatures(b), memory: newMemory(b), lists: newBatchLists(b.Neighbours)}
	p.stepGradients = learn.NewSparseRows(0, b.StepWidth)
	p.reader = newReader(b, &p.weights, b.StepWidth+walkTraits)
	p.network = p.weights.MLP("step", []int{p.features.width(), b.StepWidth, b.StepWidth}, 0, b.random)
	p.masks = matrix.Matrix{Rows: 1 << 8, Cols: p.features.width(), Data: slices.Repeat([]float32{1}, p.features.width()<<8)}
	learn.Drop(p.masks.Data, b.StepDropout, b.random)
	return p
}

// forward grows and scores each example's walks, and returns what the questions want.
func (p *path) forward(batch []Example, training bool) (wants matrix.Matrix) {
	for len(p.trees) < len(batch) {
		p.trees = append(p.trees, walkTree{})
	}
	trees := p.trees[:len(batch)]
	parallel.For(len(batch), func(i int) { trees[i].grow(p.Neighbours, batch[i].Topic, p.Caps()) })
	p.lists.collect(trees)
	if p.salt = 0; training {
		p.salt = p.random.Uint32() | 1
	}
	p.describeSteps()
	wants = p.reader.forward(batch, training)
	parallel.For(len(batch), func(i int) { trees[i].score(p.wantsOf(wants, i), p.steps, &p.lists) })
	return wants
}

func (p *path) wantsOf(wants matrix.Matrix, question int) matrix.Matrix {
	return wants.Slice(question*p.Hops, (question+1)*p.Hops)
}

// describeSteps runs the network once on each distinct step of the batch, in
// blocks that stay in the cache.
func (p *path) describeSteps() {
	const block, blocksATask = 192, 8
	p.features.prepare(p.lists.entities)
	p.steps.Resize(len(p.lists.steps), p.StepWidth)
	p.lists.remembered = slices.Grow(p.lists.remembered[:0], p.steps.Rows)[:p.steps.Rows]
	parallel.Chunks(p.steps.Rows, block*blocksATask, func(lo, hi int) {
		scratch := scratchPool.Get().(*stepScratch)
		defer scratchPool.Put(scratch)
		for ; lo < hi; lo += block {
			steps := p.lists.steps[lo:min(hi, lo+block)]
			scratch.in.Resize(len(steps), p.features.width())
			for i, s := range steps {
				p.describe(scratch.in.Row(i), s)
				p.lists.remembered[lo+i] = p.memory.scores.Data[p.memory.edge(s)]
			}
			copy(p.steps.Data[lo*p.StepWidth:], p.network.Apply(scratch.in, &scratch.layers).Data)
		}
	})
}

func (p *path) describe(dst []float32, s step) {
	p.features.describe(dst, s)
	if p.salt != 0 {
		kernel.Mul(dst, dst, p.masks.Row(int((uint32(s.from)<<10+uint32(s.position)+1)*p.salt>>24)))
	}
}

func (p *path) Score(batch []Example) ([]Scores, error) {
	p.forward(batch, false)
	scores := make([]Scores, len(batch))
	parallel.For(len(batch), func(i int) { scores[i] = p.trees[i].candidates() })
	return scores, nil
}

func (p *path) Gradient(batch []Example) (loss, squaredLength float32, err error) {
	wants := p.forward(batch, true)
	share := 1 / float32(len(batch))
	wantsGradient, losses := matrix.New(wants.Rows, wants.Cols), make([]float32, len(batch))
	parallel.For(len(batch), func(i int) {
		losses[i] = p.trees[i].backward(batch[i].Answers, share, p.wantsOf(wantsGradient, i), p.steps)
	})
	p.reader.backward(wantsGradient)

	// Few steps carry any gradient, so the network runs again on those alone.
	stepGradients := p.stepGradients
	stepGradients.Restart(p.steps.Rows)
	p.memory.gradients.Reset()
	for i := range batch {
		loss += share * losses[i]
		for _, lesson := range p.trees[i].lessons {
			p.memory.gradients.Row(p.memory.edge(p.lists.steps[lesson.step]))[0] += lesson.gradient
			want := p.wantsOf(wants, i).Row(lesson.hop)
			kernel.Axpy(lesson.gradient, want[:p.StepWidth], stepGradients.Row(lesson.step))
		}
	}
	p.taught.Resize(len(stepGradients.Touched()), p.features.width())
	for i, step := range stepGradients.Touched() {
		p.describe(p.taught.Row(i), p.lists.steps[step])
	}
	p.network.Forward(p.taught, true)
	p.network.Backward(stepGradients.Matrix())
	return loss, p.weights.SquaredGradient(), nil
}

func (p *path) Step(rate, scale float32) error {
	p.weights.Shrink(1 - rate*float32(p.WeightDecay))
	p.weights.Step(rate, scale)
	p.memory.step(p.Batch)
	return nil
}

func (p *path) Keep() error {
	p.weights.Keep()
	copy(p.memory.kept.Data, p.memory.scores.Data)
	return nil
}

func (p *path) Restore() error {
	p.weights.Restore()
	copy(p.memory.scores.Data, p.memory.kept.Data)
	return nil
}

func (p *path) Export(tensors map[string]matrix.Matrix) {
	p.inputs.export(tensors)
	p.features.export(tensors)
	p.weights.Export(tensors)
	tensors["memory"] = p.memory.scores
}

type stepScratch struct {
	in     matrix.Matrix
	layers [2]matrix.Matrix
}

var scratchPool = sync.Pool{New: func() any { return new(stepScratch) }}
