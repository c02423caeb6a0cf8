// Package encoder turns texts into vectors with a frozen model: DistilBERT,
// BERT, RoBERTa, or the built-in ngram, which needs no download.
//
// Start with [Open], then call [Encoder.Encode] with all the texts at once.
package encoder

import (
	"cmp"
	"context"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/matrix"
)

// An Encoder gives each token of a text a vector. It is safe for concurrent
// use, and a text's vectors depend neither on the texts beside it nor on the
// number of cores.
type Encoder interface {
	// Width is the length of a vector.
	Width() int
	// Encode returns one matrix a text. With First it has one row, the first
	// token's vector; with Tokens it has a row a token, that one first. Each
	// distinct text is encoded once and repeats share storage. Unless it is nil,
	// progress is called, one call at a time, with counts of distinct texts.
	Encode(ctx context.Context, texts []string, output Output, progress func(done, total int)) ([]matrix.Matrix, error)
	// Placeholder is the text that stands for a masked topic: the model's mask
	// token.
	Placeholder() string
}

// Output says which of a text's vectors are wanted.
type Output int

const (
	// First is the vector of the token that starts every text and sums it up.
	First Output = iota
	// Tokens is the vector of every token.
	Tokens
)

// Options are the settings of an encoder. The zero value is ready to use.
type Options struct {
	// MaxTokens is the length at which a text is cut, counting the tokens that
	// the model adds around it. The default is 64.
	MaxTokens int
	// Precision is that of the matrix products: "fp32", the default, or "bf16",
	// which is fp32 too on a processor without bfloat16 instructions.
	Precision string
	// Download, unless it is nil, is told how many bytes of a file have arrived.
	// The total is 0 if it is not known.
	Download func(file string, done, total int64)
}

// The bounds of Options.MaxTokens. The least leaves room for one token of text.
const leastTokens, mostTokens = 3, 8192

// tokenLimit is what messages call Options.MaxTokens.
const tokenLimit = "the encoder's token limit"

// Open returns the encoder of that name: "ngram", "distilbert", "bert",
// "roberta", or a folder or Hugging Face name of a model of those families.
func Open(ctx context.Context, name string, options Options) (Encoder, error) {
	options.MaxTokens = cmp.Or(options.MaxTokens, 64)
	options.Precision = cmp.Or(options.Precision, "fp32")
	if err := cmp.Or(
		input.Range(tokenLimit, options.MaxTokens, leastTokens, mostTokens),
		input.OneOf("the encoder's precision", options.Precision, "fp32", "bf16"),
		ctx.Err(),
	); err != nil {
		return nil, err
	}
	if name == "ngram" {
		return batcher[string]{ngram{options.MaxTokens}}, nil
	}
	folder, err := locate(ctx, name, options.Download)
	if err != nil {
		return nil, err
	}
	pretrained, err := load(folder, options)
	if err != nil {
		return nil, err
	}
	return batcher[int32]{pretrained}, nil
}
