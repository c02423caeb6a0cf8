package encoder

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/kernel"
)

func TestNgramCutsAnyScriptIntoWords(t *testing.T) {
	assert.Equal(t,
		[]string{"", "qui", "a", "vu", "[mask]", "'", "s", "amélie", "2", "東", "京", "हिन्दी", "film", "🎬", "?"},
		ngram{64}.Tokenize("Qui  a\tvu [MASK]'s Ame\u0301lie 2 東京 हिन्दी\x00ＦＩＬＭ🎬?"))
}

func TestNgramRowsHaveOneLength(t *testing.T) {
	e := open(t, "ngram", Options{})
	rapid.Check(t, func(r *rapid.T) {
		vectors := encode(t, e, Tokens, rapid.String().Draw(r, "text"))[0]
		for i := range vectors.Rows {
			require.InDelta(r, ngramNorm, math.Sqrt(float64(kernel.Dot(vectors.Row(i), vectors.Row(i)))), 1e-3)
		}
	})
}

func TestNgramTellsWordingsAndOrdersApart(t *testing.T) {
	v := encode(t, open(t, "ngram", Options{}), Tokens,
		"who painted the ships that built [MASK]",
		"who built the ships that painted [MASK]",
		"when was a bridge opened near here",
		"painted", "painter", "harbour")
	reordered, unrelated := cosine(v[0].Row(0), v[1].Row(0)), cosine(v[0].Row(0), v[2].Row(0))
	assert.Less(t, reordered, 0.9)
	assert.Greater(t, reordered, unrelated+0.3)

	moved, replaced := cosine(v[0].Row(2), v[1].Row(6)), cosine(v[0].Row(2), v[2].Row(5))
	assert.Less(t, moved, 0.9)
	assert.Greater(t, moved, replaced+0.3)

	assert.Greater(t, cosine(v[3].Row(0), v[4].Row(0)), cosine(v[3].Row(0), v[5].Row(0))+0.05)
}

// A saved head is of use only while ngram gives the vectors that it was trained on.
func TestNgramStaysTheSame(t *testing.T) {
	vectors := encode(t, open(t, "ngram", Options{}), Tokens, "who painted [MASK]")[0]
	var sum float64
	for i, x := range vectors.Data {
		sum += float64(x) * math.Sin(float64(i))
	}
	assert.InDelta(t, -20.5492, sum, 1e-3)
}
