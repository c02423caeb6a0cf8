package encoder

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// forEachEncoder runs a test on every encoder that needs no download.
func forEachEncoder(t *testing.T, options Options, test func(*testing.T, Encoder)) {
	for _, name := range []string{"ngram", "testdata/tiny-distilbert", "testdata/tiny-bert", "testdata/tiny-roberta"} {
		t.Run(name, func(t *testing.T) { test(t, open(t, name, options)) })
	}
}

// manyTexts are distinct, vary in length, and fill several blocks.
func manyTexts() (texts []string) {
	for i := range 120 {
		texts = append(texts, fmt.Sprint(strings.Repeat("who tuned ", i%7), i))
	}
	return append(texts, "", " ", "\xff\x00", "東京")
}

func TestVectorsDependOnTheTextAlone(t *testing.T) {
	for precision := range precisions {
		forEachEncoder(t, Options{Precision: precision}, func(t *testing.T, e Encoder) {
			texts := manyTexts()
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
			firsts, tokens := encode(t, e, First, texts...), encode(t, e, Tokens, texts...)
			runtime.GOMAXPROCS(1)
			for i, text := range texts {
				alone := encode(t, e, Tokens, text)[0]
				require.Equal(t, e.Width(), alone.Cols)
				require.Equal(t, alone, tokens[i], "%q in %s", text, precision)
				require.Equal(t, alone.Slice(0, 1), firsts[i], "%q in %s", text, precision)
			}
		})
	}
}

func TestRepeatsAreEncodedOnce(t *testing.T) {
	forEachEncoder(t, Options{}, func(t *testing.T, e Encoder) {
		texts := manyTexts()
		var reports []int
		vectors, err := e.Encode(t.Context(), append(texts, texts...), First, func(done, total int) {
			assert.Len(t, texts, total)
			reports = append(reports, done)
		})
		require.NoError(t, err)
		require.Greater(t, len(reports), 1)
		assert.IsIncreasing(t, reports)
		assert.Len(t, texts, reports[len(reports)-1])
		for i := range texts {
			assert.Same(t, &vectors[i].Data[0], &vectors[len(texts)+i].Data[0])
		}
		assert.Empty(t, encode(t, e, First))
	})
}

func TestLongTextsAreCut(t *testing.T) {
	forEachEncoder(t, Options{MaxTokens: 9}, func(t *testing.T, e Encoder) {
		long := strings.Repeat("a b ", 50)
		vectors := encode(t, e, Tokens, long+"c", long+"d")
		assert.Equal(t, 9, vectors[0].Rows)
		assert.Equal(t, vectors[0], vectors[1])
	})
}

func TestPlaceholderIsOneToken(t *testing.T) {
	forEachEncoder(t, Options{}, func(t *testing.T, e Encoder) {
		vectors := encode(t, e, Tokens, "who", "who "+e.Placeholder())
		assert.Equal(t, vectors[0].Rows+1, vectors[1].Rows)
	})
}

func TestEncodeStopsWhenCancelled(t *testing.T) {
	forEachEncoder(t, Options{}, func(t *testing.T, e Encoder) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		blocks := 0
		_, err := e.Encode(ctx, manyTexts(), First, func(int, int) { blocks++; cancel() })
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, 1, blocks)
	})
}
