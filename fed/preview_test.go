package fed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPreviewIsWhatARunSends(t *testing.T) {
	t.Parallel()
	for _, protect := range []func(*Plan){func(p *Plan) { p.Sigma.All = 0.1 }, guaranteed("rr", 2), guaranteed("sgd", 2)} {
		f := newFederation(t, 2, plainUnion, protect, func(p *Plan) { p.Enrichment.Inverses = []string{"*"} })
		view := f.simulate().View
		for _, silo := range f.silos {
			var sent Disclosure
			var err error
			sent.Upload, err = view.Upload(silo.Name)
			require.NoError(t, err)
			sent.Edges, err = view.EdgesFrom(silo.Name)
			require.NoError(t, err)
			require.NotEmpty(t, sent.Edges)

			previewed, err := silo.Preview(t.Context(), f.Plan, view.Entities)
			require.NoError(t, err)
			assert.Equal(t, sent, previewed)
		}
	}
}

func TestPreviewHasNoEdgesWhereNoListsAreSent(t *testing.T) {
	f := newFederation(t, 1, noLists)
	previewed, err := f.silos[0].Preview(t.Context(), f.Plan, f.silos[0].Declared.Vocabulary())
	require.NoError(t, err)
	assert.Empty(t, previewed.Edges)
}

func TestGuaranteesOfEdgesAndRows(t *testing.T) {
	both := func(changes ...func(*Plan)) []*Guarantee {
		ofEdges, ofRows := planWith(1, changes...).Guarantees()
		return []*Guarantee{ofEdges, ofRows}
	}
	assert.Equal(t, []*Guarantee{nil, nil}, both())
	assert.Equal(t, []*Guarantee{{2, 0}, {2, 0}}, both(guaranteed("rr", 2)))
	assert.Equal(t, []*Guarantee{nil, {2, 0}}, both(guaranteed("rr", 2), noLists))
	assert.Equal(t, []*Guarantee{nil, {2, 1e-6}}, both(guaranteed("sgd", 2), noLists))

	given := planWith(1, guaranteed("sgd", 2)).Privacy().Given
	assert.Equal(t, []*Guarantee{given[0].Cost, given[1].Cost}, both(guaranteed("sgd", 2)))
}
