package encoder

import (
	"context"
	"sync"

	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A model is the part of an encoder that differs from one to the next.
type model[Token any] interface {
	Width() int
	Placeholder() string
	// Tokenize returns at least one token.
	Tokenize(text string) []Token
	// Forward writes to each of dst the vectors of as many of a text's tokens
	// as it has rows.
	Forward(dst []matrix.Matrix, texts [][]Token) error
}

// A batcher makes an Encoder of a model, by spreading blocks of distinct texts
// over the cores.
type batcher[Token any] struct{ model[Token] }

// blockTokens is large enough to repay fetching a model's weights from memory
// once a block, and small enough to share a few hundred texts among cores.
const blockTokens = 384

func (b batcher[Token]) Encode(ctx context.Context, texts []string, output Output, progress func(done, total int)) ([]matrix.Matrix, error) {
	distinct, places := deduplicate(texts)
	tokens := make([][]Token, len(distinct))
	vectors := make([]matrix.Matrix, len(distinct))
	parallel.For(len(distinct), func(i int) {
		tokens[i] = b.Tokenize(distinct[i])
		rows := 1
		if output == Tokens {
			rows = len(tokens[i])
		}
		vectors[i] = matrix.New(rows, b.Width())
	})

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var reporting sync.Mutex
	done := 0
	bounds := blockBounds(tokens)
	parallel.For(len(bounds)-1, func(block int) {
		if ctx.Err() != nil {
			return
		}
		lo, hi := bounds[block], bounds[block+1]
		if err := b.Forward(vectors[lo:hi], tokens[lo:hi]); err != nil {
			stop(err)
		} else if progress != nil {
			reporting.Lock()
			defer reporting.Unlock()
			done += hi - lo
			progress(done, len(distinct))
		}
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}

	encoded := make([]matrix.Matrix, len(texts))
	for i, place := range places {
		encoded[i] = vectors[place]
	}
	return encoded, nil
}

// deduplicate returns the distinct texts, and each text's place among them.
func deduplicate(texts []string) (distinct []string, places []int) {
	placeOf := map[string]int{}
	for _, text := range texts {
		if _, seen := placeOf[text]; !seen {
			placeOf[text] = len(distinct)
			distinct = append(distinct, text)
		}
		places = append(places, placeOf[text])
	}
	return distinct, places
}

// blockBounds cuts texts into blocks of at most blockTokens tokens, or of one
// text. Block i is texts[bounds[i]:bounds[i+1]].
func blockBounds[Token any](texts [][]Token) (bounds []int) {
	room := 0
	for i, tokens := range texts {
		if len(tokens) > room {
			bounds, room = append(bounds, i), blockTokens
		}
		room -= len(tokens)
	}
	return append(bounds, len(texts))
}
