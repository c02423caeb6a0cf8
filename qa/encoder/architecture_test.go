package encoder

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzArchitecture(f *testing.F) {
	f.Add([]byte(`{"model_type":"distilbert","vocab_size":9,"max_position_embeddings":8,"dim":4,"hidden_dim":8,"n_heads":2,"n_layers":1}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		if a, err := parseArchitecture(content); err == nil {
			require.Positive(t, a.width/a.heads)
		}
	})
}
