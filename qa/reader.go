package qa

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A reader turns a question's tokens into what it wants of each hop. Every hop
// attends to its own words, and one layer then says what those words mean, so
// a word learned at one hop is understood at the others.
type reader struct {
	hops      int
	inputs    *standardizer
	tokens    *learn.MLP
	attention *learn.Linear
	meaning   *learn.Linear

	batch                  []Example
	vectors, units, pooled matrix.Matrix
	shares                 [][]float32 // each token's share, for each row of pooled
}

const readerWidth = 256

func newReader(b blueprint, weights *learn.Weights, wantWidth int) *reader {
	return &reader{
		hops:      b.Hops,
		inputs:    b.inputs,
		tokens:    weights.MLP("reader.tokens", []int{b.inputs.width(), readerWidth}, b.Dropout, b.random),
		attention: weights.Linear("reader.attention", readerWidth, b.Hops, b.random),
		meaning:   weights.Linear("reader.meaning", readerWidth+b.Hops, wantWidth, b.random),
	}
}

// each calls visit for every question and hop, with the row of pooled that is
// theirs and the row of units at which the question's tokens start.
func (r *reader) each(visit func(row, hop, firstToken, tokens int)) {
	first := 0
	for i, example := range r.batch {
		for hop := range r.hops {
			visit(i*r.hops+hop, hop, first, example.Vectors.Rows)
		}
		first += example.Vectors.Rows
	}
}

// forward returns a row for each hop of each question.
func (r *reader) forward(batch []Example, training bool) matrix.Matrix {
	r.batch, r.shares = batch, r.shares[:0]
	r.inputs.stack(&r.vectors, batch)
	r.units = r.tokens.Forward(r.vectors, training)
	logits := r.attention.Forward(r.units)
	r.pooled.Resize(len(batch)*r.hops, readerWidth+r.hops)
	clear(r.pooled.Data)
	r.each(func(row, hop, first, tokens int) {
		shares := make([]float32, tokens)
		for t := range shares {
			shares[t] = logits.Row(first + t)[hop]
		}
		kernel.Softmax(shares)
		for t, share := range shares {
			kernel.Axpy(share, r.units.Row(first+t), r.pooled.Row(row)[:readerWidth])
		}
		r.pooled.Row(row)[readerWidth+hop] = 1
		r.shares = append(r.shares, shares)
	})
	return r.meaning.Forward(r.pooled)
}

func (r *reader) backward(wants matrix.Matrix) {
	pooled := r.meaning.Propagate(wants)
	logits := matrix.New(r.units.Rows, r.hops)
	r.each(func(row, hop, first, _ int) {
		gradient := pooled.Row(row)[:readerWidth]
		mean := kernel.Dot(gradient, r.pooled.Row(row)[:readerWidth])
		for t, share := range r.shares[row] {
			logits.Row(first + t)[hop] = share * (kernel.Dot(gradient, r.units.Row(first+t)) - mean)
		}
	})
	units := r.attention.Propagate(logits)
	r.each(func(row, _, first, _ int) {
		for t, share := range r.shares[row] {
			kernel.Axpy(share, pooled.Row(row)[:readerWidth], units.Row(first+t))
		}
	})
	r.tokens.Backward(units)
}
