// Package inquirytest trains small runs for the tests of ask and ui.
package inquirytest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/benchmarks/world"
)

// The generated world gets an island: a ship with a crew of three, the last of
// whom was trained by the Hermit, and a cargo. Its names are chosen to be awkward.
const (
	Ship   = "Zéphyr II"
	Script = `<script>document.title="ran"</script>`
	Cargo  = "Zinc"
	Hermit = "Zed Hermit"
)

var island = [][3]string{
	{Ship, "crewed_by", Script},
	{Ship, "crewed_by", "Zoe Twin"},
	{Ship, "crewed_by", "zoe twin"},
	{"zoe twin", "trained_by", Hermit},
	{Ship, "carries", Cargo},
}

// These test questions are added too. The first cannot be answered within two
// hops, and the graph lacks the second's topic and the third's answer.
var strays = [][2]string{
	{"who taught the crew that carries [" + Cargo + "]", Hermit},
	{"who crews [Nowhere]", Hermit},
	{"who owns [" + Ship + "]", "Nobody"},
}

// Train returns the folder of a run with the settings, each as NAME=VALUE. Its data are in ../data.
func Train(t testing.TB, settings ...string) string {
	choices, dir := prepare(t, settings)
	one, err := choices.One()
	require.NoError(t, err)
	_, err = study.Lab{}.Train(t.Context(), one, dir)
	require.NoError(t, err)
	return dir
}

// Sweep is Train for settings with lists of values.
func Sweep(t testing.TB, settings ...string) string {
	choices, dir := prepare(t, settings)
	_, err := study.Lab{}.Sweep(t.Context(), choices, dir, study.SweepOptions{NoAttack: true})
	require.NoError(t, err)
	return dir
}

func prepare(t testing.TB, settings []string) (choices study.Choices, out string) {
	dir := t.TempDir()
	data := filepath.Join(dir, "data")
	_, err := study.Generate(world.Config{Entities: 300, Relations: 12, Questions: 300, Hops: 2, Seed: 1}, data)
	require.NoError(t, err)
	for _, fact := range island {
		appendLine(t, filepath.Join(data, "graph.tsv"), strings.Join(fact[:], "\t"))
	}
	for _, q := range strays {
		appendLine(t, filepath.Join(data, "test.jsonl"), fmt.Sprintf(`{"question":%q,"answers":[%q]}`, q[0], q[1]))
	}
	config, err := study.ReadConfig(filepath.Join(data, "config.yaml"))
	require.NoError(t, err)
	parse := func(settings ...string) study.Choices {
		choices := study.Choices{}
		for _, setting := range settings {
			name, value, _ := strings.Cut(setting, "=")
			choices.Add(name, value)
		}
		return choices
	}
	small := parse("encoder=ngram", "seed=1", "dim=64", "kge-epochs=60", "qa-epochs=3", "batch=16", "hidden1=32", "hidden2=16")
	return parse(settings...).Over(small.Over(config)), filepath.Join(dir, "out")
}

func appendLine(t testing.TB, path, line string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = fmt.Fprintln(file, line)
	require.NoError(t, errors.Join(err, file.Close()))
}
