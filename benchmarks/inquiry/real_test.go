package inquiry

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/testenv"
)

// The question is the one in the paper's own trace. FEDPRIV_RUN spares the training.
func TestThePapersQuestionCrossesTwoSilos(t *testing.T) {
	settings := study.DefaultSettings()
	settings.Seed, settings.Data.Partition = new(uint64(1)), "metaqa-3"
	settings.Data.Graph = testenv.Real(t, "metaqa", "kb.txt")
	settings.Data.Train = testenv.Real(t, "metaqa", "2-hop", "qa_dev.txt")
	settings.Data.Test = testenv.Real(t, "metaqa", "2-hop", "qa_test.txt")
	settings.Pipeline.KGE.Epochs, settings.Pipeline.QA.Epochs = 30, 2
	dir := os.Getenv("FEDPRIV_RUN")
	if dir == "" {
		dir = filepath.Join(t.TempDir(), "run")
		_, err := study.Lab{}.Train(t.Context(), settings, dir)
		require.NoError(t, err)
	}

	trace := traced(t, opened(t, dir, Options{ShowPrivate: true}), "who are the actors in the films written by [John Travis]")
	assert.Equal(t, []any{"test", First, 3}, []any{trace.Gold.Set, trace.Gold.Outcome, trace.Gold.Covered})
	var crossed []string
	for _, step := range trace.Answers[0].Walk {
		require.Len(t, step.Private.Triples, 1)
		crossed = append(crossed, step.Private.Triples[0].Silo+": "+step.Private.Triples[0].Relation)
	}
	assert.Equal(t, []string{"creators: written_by", "cast: starred_actors"}, crossed)
}
