package store_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
)

func TestFailuresLeaveNothingBehind(t *testing.T) {
	dir, full := t.TempDir(), errors.New("disk full")
	kept := filepath.Join(dir, "kept.txt")
	require.NoError(t, store.WriteLines(kept, []string{"old"}))

	require.ErrorIs(t, store.Write(kept, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return full
	}), full)
	require.ErrorIs(t, store.Folder(filepath.Join(dir, "run"), func(partial string) error {
		return errors.Join(store.WriteLines(filepath.Join(partial, "a"), nil), full)
	}), full)
	require.ErrorContains(t, store.Folder(dir, func(string) error { return nil }), "already exists")

	lines, err := store.ReadLines(kept)
	require.NoError(t, err)
	assert.Equal(t, []string{"old"}, lines)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestVerifyDetectsAChangedOrMissingFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "inner", "file")
	require.NoError(t, errors.Join(store.WriteLines(file, []string{"a"}), store.Seal(dir), store.Verify(dir)))
	require.NoError(t, store.WriteLines(file, []string{"b"}))
	require.ErrorContains(t, store.Verify(dir), "has changed")
	require.NoError(t, os.Remove(file))
	require.ErrorContains(t, store.Verify(dir), "incomplete")
}

func TestAStageIsComputedOnceForItsInputs(t *testing.T) {
	stages, calls := store.Stages(t.TempDir()), 0
	for _, input := range []int{2, 3, 2} {
		tensors, note, err := stages.Stage("kind", input, func() (store.Tensors, int, error) {
			calls++
			return store.Tensors{"m": matrix.New(input, 1)}, input, nil
		})
		require.NoError(t, err)
		assert.Equal(t, [2]int{input, input}, [2]int{tensors["m"].Rows, note})
	}
	assert.Equal(t, 2, calls)
}

func TestASealBindsTheSealedFoldersWithin(t *testing.T) {
	dir := t.TempDir()
	inner := filepath.Join(dir, "silos", "a")
	fill := func(line string) error {
		return errors.Join(store.WriteLines(filepath.Join(inner, "file"), []string{line}), store.Seal(inner))
	}
	require.NoError(t, errors.Join(fill("first"), store.Seal(dir), store.WriteLines(filepath.Join(dir, "added"), nil), store.Verify(dir)))
	require.NoError(t, fill("of another run"))
	require.ErrorContains(t, store.Verify(dir), "has changed")
	require.NoError(t, os.Remove(filepath.Join(inner, "checksums.json")))
	require.ErrorContains(t, store.Verify(dir), "incomplete")
	require.NoError(t, errors.Join(os.RemoveAll(filepath.Dir(inner)), store.Verify(dir)))
}

func FuzzVerify(f *testing.F) {
	f.Add(`{"format": 1, "sha257": {"file": ""}}`)
	f.Add(`{"format": 1, "sha256": {"../file": "", "file": "00"}}`)
	f.Fuzz(func(t *testing.T, seal string) {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "checksums.json"), []byte(seal), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), []byte("altered"), 0o600))
		err := store.Verify(dir)
		require.True(t, input.Is(err) || strings.Contains(seal, "/checksums.json"), err)
	})
}

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	parent := t.TempDir()
	killed, foreign := filepath.Join(parent, ".old.partial-1"), filepath.Join(parent, ".notes.partial-1")
	require.NoError(t, errors.Join(os.Mkdir(killed, 0o700), os.Mkdir(foreign, 0o700), os.WriteFile(killed+".lock", nil, 0o600)))
	require.NoError(t, store.Folder(filepath.Join(parent, "run"), func(live string) error {
		store.RemoveAbandoned(parent)
		assert.DirExists(t, live)
		return nil
	}))
	left, err := filepath.Glob(filepath.Join(parent, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{foreign, filepath.Join(parent, "run")}, left)
}

func TestAFolderThatLostFilesIsNotKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run")
	require.ErrorContains(t, store.Folder(path, func(dir string) error {
		return errors.Join(os.RemoveAll(dir), os.Remove(dir+".lock"), store.WriteLines(filepath.Join(dir, "last"), nil))
	}), "was removed")
	assert.NoDirExists(t, path)
}

func TestJSONCannotDriveATerminal(t *testing.T) {
	const name = "é\x1b\x7f\u009b\u202e\U000e0001"
	var text bytes.Buffer
	require.NoError(t, store.PrintJSON(&text, name))
	assert.Equal(t, `"é\u001b\u007f\u009b\u202e\udb40\udc01"`+"\n", text.String())
	var back string
	require.NoError(t, json.Unmarshal(text.Bytes(), &back))
	assert.Equal(t, name, back)
}
