package study

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/store"
)

func TestForeignRowsFollowTheirNamesAndLayout(t *testing.T) {
	dir := t.TempDir()
	f := Foreign{Entities: filepath.Join(dir, "entity_to_id.tsv"), Graph: filepath.Join(dir, "train.tsv"), Model: "complex"}
	require.NoError(t, os.WriteFile(f.Entities, []byte("id\tlabel\n0\toak\n1\tash\n"), 0o600))
	require.NoError(t, os.WriteFile(f.Graph, []byte("oak\tshades\tash\n"), 0o600))
	path := filepath.Join(dir, "model.safetensors")
	require.NoError(t, store.WriteTensors(path, store.Tensors{
		"entities":  {Rows: 2, Cols: 4, Data: []float32{1, -1, 2, -2, 3, -3, 4, -4}},
		"relations": {Rows: 1, Cols: 4, Data: []float32{9, 9, 9, 9}},
	}))
	for layout, want := range map[string][]float32{"halves": {3, -3, 4, -4, 1, -1, 2, -2}, "interleaved": {3, 4, -3, -4, 1, 2, -1, -2}} {
		f.Layout = layout
		subject, err := f.Open(path)
		require.NoError(t, err)
		upload, err := subject.upload(foreignSilo)
		require.NoError(t, err)
		require.Equal(t, want, upload.Rows.Data, layout)
	}
}
