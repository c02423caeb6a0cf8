package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

type typed struct {
	Names  []string          `yaml:"names,omitempty"`
	Owners map[string]string `yaml:"owners,omitempty"`
	Count  int               `yaml:"count"`
	Rate   float64           `yaml:"rate"`
	Open   bool              `yaml:"open"`
}

func readTyped(t *testing.T, text string) (value typed, err error) {
	path := filepath.Join(t.TempDir(), "typed.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	err = store.ReadYAML(path, &value)
	return value, err
}

func TestYAMLIsTheSameHoweverSaved(t *testing.T) {
	const clean = "names: [Ébel, 007, 1e3, no, 'null']\nowners:\n  007: \"“a”\"\ncount: 10\n"
	want := typed{Names: []string{"Ébel", "007", "1e3", "no", "null"}, Owners: map[string]string{"007": "“a”"}, Count: 10}
	for _, text := range []string{clean, strings.TrimSpace(clean), "# Fleet\n---\n\n" + clean + "---\n", strings.ReplaceAll(clean, ": ", ":\t ")} {
		for _, ending := range []string{"\n", "\r\n", "  \n\n"} {
			text := strings.ReplaceAll(text, "\n", ending)
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)
			for _, text := range []string{text, "\ufeff" + text, wide} {
				got, err := readTyped(t, text)
				require.NoError(t, err, "%q", text)
				assert.Equal(t, want, got, "%q", text)
			}
		}
	}

	var back typed
	path := filepath.Join(t.TempDir(), "written.yaml")
	require.NoError(t, store.WriteYAML(path, want))
	require.NoError(t, store.ReadYAML(path, &back))
	assert.Equal(t, want, back)
}

func TestYAMLRefusalsNameTheCause(t *testing.T) {
	for text, message := range map[string]string{
		"owners:\n\ta: b\n":           "line 2: found character that cannot start any token; indent with spaces",
		"names: [a, “b”]\n":           `line 1: "“b”" is in curly quotes`,
		"names: [a, null]\n":          `line 1: YAML takes "null" for nothing`,
		"owners: {null: a}\n":         `line 1: YAML takes "null" for nothing`,
		"count: 0256\n":               `line 1: YAML takes "0256" for an octal number`,
		"count: 1\ncount: 2\n":        `line 2: "count" is on line 1 too`,
		"cuont: 1\n":                  `line 1: "cuont" is not a key`,
		"rate: 0,05\n":                "line 1: the value `0,05` is not a number",
		"count: '1'\n":                "line 1: the value `1` is not a whole number",
		"open: perhaps\n":             "line 1: the value `perhaps` is not true or false",
		"names: [*a]\n":               "put a name that starts with * or & in quotes",
		"count: 1\n  rate: 1\n":       "line 2: mapping values are not allowed in this context; near there, check the indentation",
		"names: a\n":                  "line 1: the value `a` is not a list",
		"names: [[a]]\n":              "line 1: expected one name",
		"owners: a\n":                 "line 1: the value `a` stands where lines of the form KEY: VALUE belong",
		"names: [*]\n":                "put a name that starts with * or & in quotes",
		"count: 1\nrate:\u00a01\n":    "an ordinary space follows each key's colon",
		"names: [\xc9bel]\n":          "save the file as UTF-8",
		"count: 1\n---\n---\nrate: 1": "a second document",
		strings.Repeat("#", 16<<20+1): "larger than 16 MiB",
	} {
		_, err := readTyped(t, text)
		require.ErrorContains(t, err, message)
		require.ErrorContains(t, err, "typed.yaml")
		assert.True(t, input.Is(err))
	}
}

func FuzzYAML(f *testing.F) {
	f.Add("names: &a [x, '“y”', '010']\nowners: {k: ~, <<: {l: m}}\ncount: 0x10\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := readTyped(t, text)
		require.True(t, err == nil || input.Is(err), err)
	})
}
