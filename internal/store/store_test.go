package store_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		tensors, note, err := store.Stage(stages, "kind", input, func() (store.Tensors, int, error) {
			calls++
			return store.Tensors{"m": matrix.New(input, 1)}, input, nil
		})
		require.NoError(t, err)
		assert.Equal(t, [2]int{input, input}, [2]int{tensors["m"].Rows, note})
	}
	assert.Equal(t, 2, calls)
}
