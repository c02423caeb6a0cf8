package dataset

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/kge/graph"
)

func TestReadEntities(t *testing.T) {
	want := []graph.Entity{{Name: "Tally, Red", Types: []string{"ship", "wreck"}}, {Name: "tally, red"}, {Name: "/m/0zz1", Types: []string{"port"}}}
	for _, text := range []string{
		"Tally, Red\tship,wreck\ntally, red\nm.0zz1\tport\n",
		"Entity\tType\n\"Tally, Red\"\tship\twreck\n\ntally, red\t\n/m/0zz1 \t port, port\n",
	} {
		entities, err := ReadEntities(save(t, "entities.tsv", text))
		require.NoError(t, err)
		assert.Equal(t, want, entities)
	}
}

func TestEntityRefusals(t *testing.T) {
	assertRefusals(t, ReadEntities, []refusal{
		{"twice.txt", "a\nb\n\na\tship\n", `:4: "a" is on line 1 too`},
		{"nameless.txt", "a\n\tship\n", ":2: the name is empty"},
		{"commas.csv", "name,type\na,ship\n", ":1: expected a name, a tab and its types"},
		{"swapped.tsv", "type\tname\nship\ta\n", ":1: expected a name, a tab and its types"},
		{"title.tsv", "My fleet\nname\ttype\na\tship\n", ":2: this header is not at the top"},
	})
}

func TestWriteEntitiesRefusesACommaInAType(t *testing.T) {
	assert.ErrorContains(t, WriteEntities(io.Discard, []graph.Entity{{Name: "a", Types: []string{"b,c"}}}), "holds a comma")
}
