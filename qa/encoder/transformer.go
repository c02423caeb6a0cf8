package encoder

import (
	"math"
	"slices"
	"sync"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa/encoder/internal/tokenizer"
)

// A transformer is the network that BERT, DistilBERT and RoBERTa share.
//
// The tokens of a block of texts are the rows of one matrix, with no padding.
// Only attention needs to know where a text ends.
type transformer struct {
	architecture
	*weights
	tokenizer *tokenizer.Tokenizer
	maxTokens int
}

func (t *transformer) Width() int                   { return t.width }
func (t *transformer) Placeholder() string          { return t.tokenizer.Mask }
func (t *transformer) Tokenize(text string) []int32 { return t.tokenizer.Encode(text, t.maxTokens) }

// scratch is the memory that one block works in.
type scratch struct {
	state, next                    matrix.Matrix
	queries, keysValues, attention matrix.Matrix
	inner                          matrix.Matrix
	scores                         []float32
	keyRows                        []int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (t *transformer) Forward(dst []matrix.Matrix, texts [][]int32) error {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	// Text i has rows all[i] to all[i+1], and then wanted[i] to wanted[i+1].
	all, wanted := []int{0}, []int{0}
	for i := range texts {
		all, wanted = append(all, all[i]+len(texts[i])), append(wanted, wanted[i]+dst[i].Rows)
	}

	s.state.Resize(all[len(texts)], t.width)
	for i, ids := range texts {
		if err := t.embed(s.state.Slice(all[i], all[i+1]), ids); err != nil {
			return err
		}
	}
	for i := range t.layers {
		kept := all
		if i == len(t.layers)-1 {
			kept = wanted
		}
		t.layers[i].apply(s, t.heads, all, kept)
	}
	if sum := float64(kernel.Dot(s.state.Data, s.state.Data)); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return input.Errorf("the weights in %s give numbers that are not finite; fetch or save the model again", t.path)
	}
	for i := range dst {
		copy(dst[i].Data, s.state.Slice(wanted[i], wanted[i+1]).Data)
	}
	return nil
}

// embed sets each row of dst to the input vector of a token of one text.
func (t *transformer) embed(dst matrix.Matrix, ids []int32) error {
	next := t.firstPosition
	for i, id := range ids {
		if err := t.words.Read(dst.Slice(i, i+1), int(id)); err != nil {
			return err
		}
		// RoBERTa does not count its padding token, even where a text spells it out.
		position := t.firstPosition - 1
		if int(id) != position {
			position, next = next, next+1
		}
		t.inputNorm.addAndApply(dst.Row(i), t.places.Row(position))
	}
	return nil
}

// apply moves s.state, whose texts are bounded by all, through the layer. Only
// the leading tokens of each text come out, as many as kept gives it rows; the
// rest serve as keys and values, which is a sixth of the work.
func (l *layer) apply(s *scratch, heads int, all, kept []int) {
	l.keyValue.apply(&s.keysValues, s.state)
	texts := len(all) - 1
	if kept[texts] < all[texts] {
		for i := range texts {
			copy(s.state.Slice(kept[i], kept[i+1]).Data, s.state.Slice(all[i], all[i+1]).Data)
		}
		s.state = s.state.Slice(0, kept[texts])
	}
	l.query.apply(&s.queries, s.state)

	s.attention.Resize(s.state.Rows, s.state.Cols)
	for i := range texts {
		s.attend(s.attention.Slice(kept[i], kept[i+1]), s.queries.Slice(kept[i], kept[i+1]), s.keysValues.Slice(all[i], all[i+1]), heads)
	}
	l.mix.apply(&s.next, s.attention)
	s.addNext(l.attentionNorm)

	l.expand.apply(&s.inner, s.state)
	kernel.GELU(s.inner.Data)
	l.contract.apply(&s.next, s.inner)
	s.addNext(l.outputNorm)
}

// attend sets dst to softmax(QKᵀ/√d)·V for each head of one text. A row of
// keysValues is a token's key for every head, then its value for every head.
func (s *scratch) attend(dst, queries, keysValues matrix.Matrix, heads int) {
	tokens, d := keysValues.Rows, queries.Cols/heads
	s.scores, s.keyRows = slices.Grow(s.scores[:0], tokens)[:tokens], slices.Grow(s.keyRows[:0], tokens)[:tokens]
	kernel.Scale(float32(1/math.Sqrt(float64(d))), queries.Data)
	clear(dst.Data)
	for head := range heads {
		for token := range tokens {
			s.keyRows[token] = int32(token*2*heads + head) // In keysValues seen as rows of d.
		}
		for i := range queries.Rows {
			kernel.Dots(s.scores, queries.Row(i)[head*d:][:d], keysValues.Data, s.keyRows)
			kernel.Softmax(s.scores)
			sum := dst.Row(i)[head*d:][:d]
			for token, weight := range s.scores {
				kernel.Axpy(weight, keysValues.Row(token)[(heads+head)*d:][:d], sum)
			}
		}
	}
}

// addNext is the residual connection: state = norm(state + next).
func (s *scratch) addNext(norm layerNorm) {
	for i := range s.state.Rows {
		norm.addAndApply(s.state.Row(i), s.next.Row(i))
	}
}

// addAndApply sets x to norm(x + y).
func (n layerNorm) addAndApply(x, y []float32) {
	kernel.Axpy(1, y, x)
	kernel.LayerNorm(x, n.gain, n.bias, n.epsilon)
}

func (l linear) apply(dst *matrix.Matrix, x matrix.Matrix) {
	dst.Resize(x.Rows, len(l.bias))
	l.weights.Apply(*dst, x, l.bias)
}
