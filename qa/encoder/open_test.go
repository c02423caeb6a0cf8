package encoder

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/matrix"
)

func copyOfTinyBERT(t *testing.T) string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/tiny-bert")))
	return folder
}

func replaceIn(t *testing.T, path, from, to string) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(content), from)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(content), from, to, 1)), 0o600))
}

func requireRefusal(t *testing.T, name string, options Options, says ...string) {
	t.Helper()
	_, err := Open(t.Context(), name, options)
	for _, words := range says {
		require.ErrorContains(t, err, words)
	}
	require.True(t, input.Is(err), err)
}

// serve makes a folder the only model of a stand-in for the hub.
func serve(t *testing.T, folder string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := os.ReadFile(filepath.Join(folder, path.Base(r.URL.Path)))
		assert.NoError(t, err)
		w.Header().Set("X-Repo-Commit", strings.Repeat("c", 40))
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_TOKEN", "")
	return server
}

func TestOpenRefusesWrongSettings(t *testing.T) {
	requireRefusal(t, "ngram", Options{Precision: "int8"}, "precision", "bf16")
	requireRefusal(t, "ngram", Options{MaxTokens: -1}, "token limit")
	requireRefusal(t, "testdata/tiny-roberta", Options{MaxTokens: 65}, "token limit", "64")
	for _, name := range []string{"", "./no/such/folder", "../up", "testdata/reference.json", "two words"} {
		requireRefusal(t, name, Options{}, "--encoder", "ngram")
	}
}

func TestOpenRefusesWhatItCannotRun(t *testing.T) {
	const family = `"model_type": "bert"`
	for _, c := range []struct{ from, to, says string }{
		{family, `"model_type": "xlm-roberta"`, `"xlm-roberta" is not supported`},
		{family, `"model_type": "gpt2", "pad_token_id": -1`, `"gpt2" is not supported`},
		{family, family + `, "hidden_act": "relu"`, `"relu" is not supported`},
		{family, family + `, "position_embedding_type": "relative_key"`, `"relative_key" is not supported`},
		{family, family + `, "is_decoder": true`, "is_decoder"},
		{family, family + ",", "damaged"},
		{`"num_attention_heads": 3`, `"num_attention_heads": 0`, "not positive"},
		{`"num_attention_heads": 3`, `"num_attention_heads": 5`, "do not divide"},
		{`"num_hidden_layers": 2`, `"num_hidden_layers": 2000000000`, "has no encoder.layer.1999999999"},
		{`"intermediate_size": 40`, `"intermediate_size": 2000000000`, "has no encoder.layer.0.intermediate"},
		{`"vocab_size": `, `"vocab_size": 7, "was": `, "vocab_size of 7"},
	} {
		folder := copyOfTinyBERT(t)
		replaceIn(t, filepath.Join(folder, configFile), c.from, c.to)
		requireRefusal(t, folder, Options{}, folder, c.says)
	}
}

func TestOpenNamesAMissingOrTruncatedFile(t *testing.T) {
	for _, file := range modelFiles {
		folder := copyOfTinyBERT(t)
		path := filepath.Join(folder, file)
		require.NoError(t, os.Truncate(path, 50))
		requireRefusal(t, folder, Options{}, path, "damaged")
		require.NoError(t, os.Remove(path))
		requireRefusal(t, folder, Options{}, path, "save_pretrained")
	}
}

func TestEncodeReportsWeightsThatGoBad(t *testing.T) {
	path := filepath.Join(copyOfTinyBERT(t), weightsFile)
	tensors, err := matrix.ReadFile(path)
	require.NoError(t, err)
	tensors["bert.encoder.layer.1.output.dense.bias"].Data[0] = float32(math.NaN())
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, matrix.Write(file, tensors))
	require.NoError(t, file.Close())

	e := open(t, filepath.Dir(path), Options{})
	_, err = e.Encode(t.Context(), []string{"who"}, First, nil)
	require.ErrorContains(t, err, "not finite")

	require.NoError(t, os.Truncate(path, 0))
	_, err = e.Encode(t.Context(), []string{"who"}, First, nil)
	require.ErrorContains(t, err, path+" changed")
}

func TestOpenDownloadsOnce(t *testing.T) {
	server := serve(t, "testdata/tiny-bert")
	want := encode(t, open(t, "testdata/tiny-bert", Options{}), First, "who")
	downloaded := map[string]bool{}
	e := open(t, "someone/tiny", Options{Download: func(file string, _, _ int64) { downloaded[file] = true }})
	assert.Equal(t, want, encode(t, e, First, "who"))
	assert.Len(t, downloaded, len(modelFiles))

	server.Close()
	assert.Equal(t, want, encode(t, open(t, "someone/tiny", Options{}), First, "who"))
	requireRefusal(t, "distilbert", Options{}, "distilbert/distilbert-base-uncased", "--encoder ngram")
}

func TestOpenFetchesNoWeightsOfAnotherFamily(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, configFile), []byte(`{"model_type": "t5"}`), 0o600))
	serve(t, folder) // It fails the test if asked for any other file.
	requireRefusal(t, "someone/t5", Options{}, `"t5" is not supported`)
}
