package dataset

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/fedpriv/fedpriv/internal/input"
)

func save(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

// A refusal is a file that cannot be read, and what its message says after the
// file's name.
type refusal struct{ name, text, message string }

func assertRefusals[T any](t *testing.T, read func(string) ([]T, error), refusals []refusal) {
	t.Helper()
	for _, r := range refusals {
		records, err := read(save(t, r.name, r.text))
		require.ErrorContains(t, err, r.name+r.message, "%.80q", r.text)
		assert.True(t, input.Is(err), err)
		assert.Empty(t, records)
		assert.Less(t, len(err.Error()), 600, "a message quotes only the start of a long text")
		assert.NotContains(t, err.Error(), "\x1b")
	}
}

func TestEncodingsAndLineEndingsLeaveNoTrace(t *testing.T) {
	const clean = "Ébel\tnear\t港\nGull\tnear\tTern\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		return text
	}
	for name, text := range map[string]string{
		"bom.tsv":    "\ufeff" + clean,
		"le.tsv":     utf16(unicode.LittleEndian),
		"be.tsv":     utf16(unicode.BigEndian),
		"crlf.tsv":   strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr.tsv":     strings.ReplaceAll(clean, "\n", "\r"),
		"plain.gz":   gzipped(t, clean),
		"le.tsv.gz":  gzipped(t, utf16(unicode.LittleEndian)),
		"joined.gz":  gzipped(t, clean[:9]) + gzipped(t, clean[9:]),
		"already.ok": clean,
	} {
		f, err := load(save(t, name, text))
		require.NoError(t, err, name)
		assert.Equal(t, clean, f.text, name)
	}
}

func TestUnreadableFiles(t *testing.T) {
	packed := gzipped(t, "a|r|b\n")
	assertRefusals(t, ReadGraph, []refusal{
		{"latin1.txt", "a|r|b\r\n\r\n\xc9bel|r|b\n", ":3: this is not UTF-8"},
		{"bom.txt", "\ufeff\xc9bel|r|b\n", ":1: this is not UTF-8"},
		{"utf16.txt", "a\x00|\x00r\x00|\x00b\x00", ":1: this is not UTF-8"},
		{"packed.txt", packed, ":1: this is not UTF-8 text; save the file as UTF-8, or name it *.gz"},
		{"plain.gz", "a|r|b and some more", ": it is named *.gz but is not gzipped"},
		{"cut.gz", packed[:len(packed)-4], ": it is cut short"},
		{"long.txt", "a|r|b\n" + strings.Repeat("x", maxLine+1<<16), ": line 2 is longer than 16 MiB"},
		{"empty.txt", " \n\n", " holds no triples"},
	})
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent.txt")} {
		_, err := ReadGraph(path)
		require.ErrorContains(t, err, "cannot read "+path)
		assert.True(t, input.Is(err))
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	path := save(t, "huge.txt", "")
	require.NoError(t, os.Truncate(path, maxText+1))
	_, err := ReadGraph(path)
	assert.ErrorIs(t, err, errTooLarge)
}
