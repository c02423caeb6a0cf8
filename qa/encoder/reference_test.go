package encoder

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/matrix"
)

// The files in testdata are made by benchmarks/peers/encoder_reference.py.

var families = []string{"distilbert", "bert", "roberta"}

// A reference is what Hugging Face's libraries make of some texts with a model.
type reference struct {
	texts []string
	// vectors are those of the first few texts.
	vectors []matrix.Matrix
	IDs     []string
	// MetaQA has a hash of the ids of each file's questions.
	MetaQA map[string]string
}

func readReference(t *testing.T, model string) reference {
	content, err := os.ReadFile("testdata/reference.json")
	require.NoError(t, err)
	var file struct {
		Texts  []string
		Models map[string]reference
	}
	require.NoError(t, json.Unmarshal(content, &file))
	vectors, err := matrix.ReadFile("testdata/reference.safetensors")
	require.NoError(t, err)

	r := file.Models[model]
	r.texts = file.Texts
	for i := range r.texts {
		if m, ok := vectors[fmt.Sprint(model, "/", i)]; ok {
			r.vectors = append(r.vectors, m)
		}
	}
	require.NotEmpty(t, r.vectors)
	return r
}

func open(t testing.TB, name string, options Options) Encoder {
	e, err := Open(t.Context(), name, options)
	require.NoError(t, err)
	return e
}

func encode(t testing.TB, e Encoder, output Output, texts ...string) []matrix.Matrix {
	vectors, err := e.Encode(t.Context(), texts, output, nil)
	require.NoError(t, err)
	require.Len(t, vectors, len(texts))
	return vectors
}

func spellIDs(e Encoder, text string) string {
	return strings.Trim(fmt.Sprint(e.(batcher[int32]).Tokenize(text)), "[]")
}

func cosine(x, y []float32) float64 {
	var xy, xx, yy float64
	for i := range x {
		a, b := float64(x[i]), float64(y[i])
		xy, xx, yy = xy+a*b, xx+a*a, yy+b*b
	}
	return xy / math.Sqrt(xx*yy)
}

func (r reference) checkIDs(t *testing.T, e Encoder) {
	for i, text := range r.texts {
		assert.Equal(t, r.IDs[i], spellIDs(e, text), "%+q", text)
	}
}

func (r reference) leastCosine(t *testing.T, e Encoder) float64 {
	texts := r.texts[:len(r.vectors)]
	firsts, tokens := encode(t, e, First, texts...), encode(t, e, Tokens, texts...)
	least := 1.0
	for i, want := range r.vectors {
		require.Equal(t, want.Rows, tokens[i].Rows)
		least = min(least, cosine(want.Row(0), firsts[i].Data))
		for row := range want.Rows {
			least = min(least, cosine(want.Row(row), tokens[i].Row(row)))
		}
	}
	return least
}

// readQuestions returns the questions of a MetaQA file, without brackets.
func readQuestions(t testing.TB, path string) (questions []string) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	unmark := strings.NewReplacer("[", "", "]", "")
	for line := range strings.Lines(string(content)) {
		question, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		questions = append(questions, unmark.Replace(question))
	}
	return questions
}

func TestTinyModelsMatchHuggingFace(t *testing.T) {
	for _, family := range families {
		t.Run(family, func(t *testing.T) {
			want, folder := readReference(t, "tiny-"+family), "testdata/tiny-"+family
			e := open(t, folder, Options{})
			want.checkIDs(t, e)
			for i, got := range encode(t, e, Tokens, want.texts[:len(want.vectors)]...) {
				require.Equal(t, want.vectors[i].Rows, got.Rows)
				assert.InDeltaSlice(t, want.vectors[i].Data, got.Data, 1e-4)
			}
			assert.GreaterOrEqual(t, want.leastCosine(t, open(t, folder, Options{Precision: "bf16"})), 0.99)
		})
	}
}

func TestRealModelsMatchHuggingFace(t *testing.T) {
	metaQA := testenv.Real(t, "metaqa")
	for _, family := range families {
		t.Run(family, func(t *testing.T) {
			want, e := readReference(t, family), open(t, family, Options{})
			want.checkIDs(t, e)
			require.Len(t, want.MetaQA, 4)
			for file, sum := range want.MetaQA {
				hash := sha256.New()
				for _, question := range readQuestions(t, filepath.Join(metaQA, file)) {
					fmt.Fprintln(hash, spellIDs(e, question))
				}
				assert.Equal(t, sum, hex.EncodeToString(hash.Sum(nil)), file)
			}

			fp32, bf16 := want.leastCosine(t, e), want.leastCosine(t, open(t, family, Options{Precision: "bf16"}))
			t.Logf("least cosine: %.8f in fp32, %.8f in bf16", fp32, bf16)
			assert.GreaterOrEqual(t, fp32, 0.9999)
			assert.GreaterOrEqual(t, bf16, 0.999)
		})
	}
}
