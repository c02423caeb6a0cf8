package hub

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
)

const (
	content = "hello\n"
	gitHash = "ce013625030ba8dba906f756967f9e9ca394464a" // From git hash-object.
	sha256d = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03"
	commit  = "0123456789abcdef0123456789abcdef01234567"
)

func server(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s
}

// useHub points the settings at a stand-in for the hub and at an empty cache,
// and returns where in it the model owner/model belongs.
func useHub(t *testing.T, handler http.HandlerFunc) string {
	home := t.TempDir()
	t.Setenv("HF_HOME", home)
	t.Setenv("HF_ENDPOINT", server(t, handler).URL)
	for _, name := range []string{"HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_HUB_DOWNLOAD_TIMEOUT"} {
		t.Setenv(name, "")
	}
	return filepath.Join(home, "hub", "models--owner--model")
}

func describe(w http.ResponseWriter, hash string) {
	w.Header().Set("X-Repo-Commit", commit)
	w.Header().Set("Etag", `W/"`+hash+`"`)
}

// honest describes a file only when asked by HEAD, as some mirrors do.
func honest(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodHead {
		describe(w, gitHash)
	}
	fmt.Fprint(w, content)
}

func fetch(t *testing.T, files ...string) (string, error) {
	return Fetch(t.Context(), "owner/model", files, nil)
}

func read(t *testing.T, path ...string) string {
	got, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(got)
}

func TestFetchFillsTheUsualCacheAndThenUsesIt(t *testing.T) {
	storage := server(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		w.Header().Set("Etag", `"the storage's own"`)
		fmt.Fprint(w, content)
	})
	asked := make(chan string, 10)
	model := useHub(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer made-up", r.Header.Get("Authorization"))
		asked <- r.Method + " " + r.URL.Path
		switch filepath.Base(r.URL.Path) {
		case "small":
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
		case "large":
			w.Header().Set("X-Repo-Commit", commit)
			w.Header().Set("X-Linked-Etag", `"`+sha256d+`"`)
			w.Header().Set("X-Linked-Size", "6")
			http.Redirect(w, r, storage.URL, http.StatusFound)
		default:
			honest(w, r)
		}
	})
	t.Setenv("HF_TOKEN", "made-up")

	reports := map[string][2]int64{}
	folder, err := Fetch(t.Context(), "owner/model", []string{"small", "large"}, func(file string, done, total int64) {
		reports[file] = [2]int64{done, total}
	})
	require.NoError(t, err)
	pinned := "/owner/model/resolve/" + commit
	require.Len(t, asked, 6)
	for _, want := range []string{
		"HEAD /owner/model/resolve/main/small", "HEAD /moved", "GET " + pinned + "/small", "GET /moved",
		"HEAD " + pinned + "/large", "GET " + pinned + "/large",
	} {
		assert.Equal(t, want, <-asked)
	}
	assert.Equal(t, map[string][2]int64{"small": {6, 6}, "large": {6, 6}}, reports)
	assert.Equal(t, filepath.Join(model, "snapshots", commit), folder)
	assert.Equal(t, commit, read(t, model, "refs", "main"))
	for file, hash := range map[string]string{"small": gitHash, "large": sha256d} {
		target, err := os.Readlink(filepath.Join(folder, file))
		require.NoError(t, err)
		assert.Equal(t, "../../blobs/"+hash, target)
		assert.Equal(t, content, read(t, folder, file))
	}

	again, err := fetch(t, "small", "large")
	require.NoError(t, err)
	assert.Equal(t, folder, again)
	assert.Empty(t, asked)
}

func TestAFailedDownloadLeavesNothingAndSaysWhatToDo(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	sending := func(hash, header, value, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			describe(w, hash)
			w.Header().Set(header, value)
			fmt.Fprint(w, body)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		says    string
	}{
		"missing":       {status(http.StatusNotFound), "check the name"},
		"gated":         {status(http.StatusUnauthorized), "HF_TOKEN"},
		"down":          {status(http.StatusServiceUnavailable), "503"},
		"not a hub":     {status(http.StatusOK), "lacks the commit"},
		"altered small": {sending(gitHash, "Content-Length", "6", "jello\n"), "hash promised"},
		"altered large": {sending(sha256d, "Content-Length", "6", "jello\n"), "hash promised"},
		"cut short":     {sending(gitHash, "Content-Length", "6", "hel"), "unexpected EOF"},
		"too long":      {sending(gitHash, "X-Linked-Size", "6", content+content), "6 bytes promised"},
		"odd commit":    {sending(gitHash, "X-Repo-Commit", "../elsewhere", content), "lacks the commit"},
		"odd hash":      {sending("../elsewhere", "Content-Length", "6", content), "or the hash"},
		"circular": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		}, "too many redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			model := useHub(t, c.handler)
			_, err := fetch(t, "file")
			require.ErrorContains(t, err, c.says)
			require.ErrorContains(t, err, "--encoder ngram")
			assert.True(t, input.Is(err))
			for _, folder := range []string{"blobs", "refs", "snapshots/" + commit} {
				left, _ := os.ReadDir(filepath.Join(model, folder))
				assert.Empty(t, left)
			}
		})
	}
}

// stalling falls silent part of the way through a file.
func stalling(w http.ResponseWriter, r *http.Request) {
	describe(w, gitHash)
	w.Header().Set("Content-Length", "6")
	fmt.Fprint(w, content[:3])
	if r.Method == http.MethodGet {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
}

func TestSilenceTimesOut(t *testing.T) {
	for _, handler := range []http.HandlerFunc{stalling, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }} {
		useHub(t, handler)
		t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.05")
		_, err := fetch(t, "file")
		require.ErrorContains(t, err, "nothing arrived for 50ms")
	}
}

func TestASlowDownloadIsNotAStall(t *testing.T) {
	useHub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			honest(w, r)
			return
		}
		for _, letter := range content {
			time.Sleep(200 * time.Millisecond)
			fmt.Fprint(w, string(letter))
			w.(http.Flusher).Flush()
		}
	})
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
	_, err := fetch(t, "file")
	require.NoError(t, err)
}

func TestCancellingIsNotTheUsersMistake(t *testing.T) {
	useHub(t, stalling)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Fetch(ctx, "owner/model", []string{"file"}, func(string, int64, int64) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, input.Is(err))
}

func TestADamagedBlobIsFetchedAgain(t *testing.T) {
	model := useHub(t, honest)
	require.NoError(t, os.MkdirAll(filepath.Join(model, "blobs"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(model, "blobs", gitHash), []byte("jello\n"), 0o600))
	folder, err := fetch(t, "file")
	require.NoError(t, err)
	assert.Equal(t, content, read(t, folder, "file"))
}

func TestSettingsThatRuleOutADownload(t *testing.T) {
	for name, value := range map[string]string{
		"HF_HUB_OFFLINE":          "yes",
		"HF_ENDPOINT":             "no scheme",
		"HF_HUB_DOWNLOAD_TIMEOUT": "-1",
		"HF_HOME":                 "hub_test.go", // A file, so no folder can be made in it.
	} {
		useHub(t, honest)
		t.Setenv(name, value)
		_, err := fetch(t, "file")
		assert.ErrorContains(t, err, name)
	}
}

func TestWhereTheCacheIs(t *testing.T) {
	useHub(t, honest)
	t.Setenv("HF_HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	for _, c := range []struct{ name, value, want string }{ // Each overrides those before.
		{"HOME", "/home/u", "/home/u/.cache/huggingface/hub"},
		{"XDG_CACHE_HOME", "/xdg", "/xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", "/home/u/hf/hub"},
		{"HF_HUB_CACHE", "/models", "/models"},
	} {
		t.Setenv(c.name, c.value)
		s, err := readSettings()
		require.NoError(t, err)
		assert.Equal(t, c.want, s.cache)
	}
}

func TestIsName(t *testing.T) {
	for _, name := range []string{"bert-base-cased", "sentence-transformers/all-MiniLM-L6-v2", "a/b_1.5"} {
		assert.True(t, IsName(name), name)
	}
	for _, name := range []string{"", "a/b/c", "/a", "a/", "../a", "a/..", "a--b", "a?b", strings.Repeat("a", 97)} {
		assert.False(t, IsName(name), name)
	}
}
