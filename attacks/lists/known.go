package lists

import (
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A label is what can be said of an edge as an inquiry holds it.
type label struct {
	silo      int
	kind      int32
	backwards bool
}

// mostLabels bounds the work. Rarer labels are never guessed.
const mostLabels = 64

// WithKnown improves on a blind finding with a few known triples of each silo.
// It learns their labels from the blind ones, the links, the degrees and the
// labels at an edge's ends, and then labels every edge.
func (f *Finding) WithKnown(known [][]graph.Triple) *Finding {
	var edges []int
	var labels []label
	for silo, triples := range known {
		for _, t := range triples {
			if edge, listed := f.index(attacks.Pair{Head: t.Head, Tail: t.Tail}); listed {
				edges, labels = append(edges, edge), append(labels, label{silo, t.Relation, f.pairs[edge].Head != t.Head})
			}
		}
	}
	if len(edges) == 0 {
		return f
	}
	const mostExamples = 20_000
	meanings, classes := commonest(labels)
	describe, width := f.describer(f.tally(edges, classes, len(meanings)))
	net := train(describe(learn.Thin(edges, mostExamples)), learn.Thin(classes, mostExamples), len(meanings))

	out, all := f.relabelled(), make([]int, len(f.pairs))
	for edge := range all {
		all[edge] = edge
	}
	for chunk := range slices.Chunk(all, max(1, batch*batch/width)) {
		for i, class := range net.classify(describe(chunk)) {
			p, meaning := f.pairs[chunk[i]], meanings[class]
			if meaning.backwards {
				p = p.Reversed()
			}
			out.add(meaning.silo, attacks.Guess{Pair: p, Kind: meaning.kind})
		}
	}
	return out
}

// commonest numbers the commonest labels, and gives each of the given ones its
// number. The rest pass for the last.
func commonest(labels []label) (meanings []label, classes []int) {
	counts := make(map[label]int)
	for _, l := range labels {
		if counts[l]++; counts[l] == 1 {
			meanings = append(meanings, l)
		}
	}
	slices.SortStableFunc(meanings, func(a, b label) int { return counts[b] - counts[a] })
	meanings = meanings[:min(len(meanings), mostLabels)]
	for _, l := range labels {
		classes = append(classes, (slices.Index(meanings, l)+len(meanings))%len(meanings))
	}
	return meanings, classes
}

// A tally counts, for each entity, the classes of the edges that it is the
// head of, and then those that it is the tail of.
type tally struct {
	counts matrix.Matrix
	own    map[int][]int // each edge's classes
}

func (q *inquiry) tally(edges, classes []int, count int) tally {
	t := tally{matrix.New(q.Entities, 2*count), make(map[int][]int, len(edges))}
	for i, edge := range edges {
		t.counts.Row(int(q.pairs[edge].Head))[classes[i]]++
		t.counts.Row(int(q.pairs[edge].Tail))[count+classes[i]]++
		t.own[edge] = append(t.own[edge], classes[i])
	}
	return t
}

// describe appends the classes of the other edges at an edge's two ends. Its
// own are left out, or a known edge would give away its answer.
func (t tally) describe(features []float32, edge int, p attacks.Pair) []float32 {
	width, start := t.counts.Cols, len(features)
	features = append(append(features, t.counts.Row(int(p.Head))...), t.counts.Row(int(p.Tail))...)
	own := features[start:]
	for _, class := range t.own[edge] {
		own[class]--
		own[width+width/2+class]--
	}
	for i, count := range own {
		own[i] = count / (count + 1)
	}
	return features
}

// describer returns a function that gives the features of edges, and their number.
func (f *Finding) describer(known tally) (describe func(edges []int) matrix.Matrix, width int) {
	var edges []int
	var labels []label
	holders := make([]int, len(f.pairs))
	for silo, guesses := range f.distinct() {
		for _, g := range guesses {
			edge, _ := f.index(g.Pair)
			edges, labels, holders[edge] = append(edges, edge), append(labels, label{silo, g.Kind, f.pairs[edge] != g.Pair}), silo
		}
	}
	meanings, classes := commonest(labels)
	blind, degrees := f.tally(edges, classes, len(meanings)), matrix.New(f.Entities, 2)
	for entity := range f.Entities {
		f.describeDegrees(degrees.Row(entity), int32(entity))
	}
	const fitsEach = 2 * mostClusters
	fitsAt := 2*(known.counts.Cols+blind.counts.Cols+degrees.Cols) + len(meanings)
	width = fitsAt + fitsEach*len(f.fine)
	return func(edges []int) matrix.Matrix {
		features := matrix.New(len(edges), width)
		places, pairs := make([][]int, len(f.Triples)), make([][]attacks.Pair, len(f.Triples))
		for i, edge := range edges {
			p, silo := f.pairs[edge], holders[edge]
			row := blind.describe(known.describe(features.Row(i)[:0], edge, p), edge, p)
			row = append(append(row, degrees.Row(int(p.Head))...), degrees.Row(int(p.Tail))...)
			features.Row(i)[len(row)+blind.own[edge][0]] = 1
			places[silo], pairs[silo] = append(places[silo], i), append(pairs[silo], p)
		}
		for silo, c := range f.fine {
			if c != nil {
				c.each(pairs[silo], func(i int, fits []float32) {
					kernel.Combine(features.Row(places[silo][i])[fitsAt+fitsEach*silo:][:len(fits)], 4, fits, -4, c.offsets)
				})
			}
		}
		return features
	}, width
}
