package dataset

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowNamesFollowTheirIDs(t *testing.T) {
	read := func(text string) ([]string, error) {
		path := filepath.Join(t.TempDir(), "entities.tsv")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return ReadRowNames(path)
	}
	for _, text := range []string{
		"oak\n1999\nash\n",
		"id\tlabel\n0\toak\n1\t1999\n2\tash\n",
		"\ufefflabel,id\r\nash,2\r\n\"oak\",0\r\n\r\n1999, 1\r\n",
	} {
		names, err := read(text)
		require.NoError(t, err, text)
		require.Equal(t, []string{"oak", "1999", "ash"}, names, text)
	}
	for text, cause := range map[string]string{
		"id\tlabel\n1\toak\n2\tash\n": `:3: the id is "2"; number the 2 rows from 0`,
		"id\tlabel\n0\toak\n0\tash\n": `:3: the id is "0"`,
		"id\tlabel\n0\toak\n1\toak\n": `"oak" names two rows`,
	} {
		_, err := read(text)
		require.ErrorContains(t, err, cause)
	}
}
