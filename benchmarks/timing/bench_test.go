package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scripted returns a bench whose programs are these shell scripts.
func scripted(t *testing.T, only string, scripts map[string]string) (*bench, *strings.Builder) {
	var out strings.Builder
	b := newBench(options{only: regexp.MustCompile(only)}, t.TempDir(), &out)
	for name, script := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(b.dir, name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	return b, &out
}

func TestAFailureIsReportedAndTheRestAreTimed(t *testing.T) {
	b, out := scripted(t, "", map[string]string{"works": "true", "breaks": "echo no room >&2; exit 1"})
	broken := &job{name: "broken", line: "breaks"}
	g := group{name: "g", inputs: []input{small}, columns: costs, jobs: []*job{
		broken, {name: "dependent", line: "works", needs: []*job{broken}}, {name: "sound", line: "works"},
	}}
	require.NoError(t, g.print(t.Context(), b))
	assert.Contains(t, out.String(), "| `broken` | failed | failed |\n| `dependent` | failed | failed |\n")
	assert.Contains(t, b.report.Results[1].Error, "no room")
	assert.Positive(t, b.report.Results[2].PeakBytes)
	assert.EqualError(t, b.verdict(), "g/broken/small failed\ng/dependent/small failed")
}

func TestOnlyRunsWhatItsCasesNeedOnce(t *testing.T) {
	b, _ := scripted(t, "reads.*/large", map[string]string{"writes": "mkdir made", "reads": "test -d made"})
	writer := &job{name: "writes", line: "writes"}
	g := group{name: "g", inputs: []input{small, large}, columns: costs, jobs: []*job{
		writer, {name: "reads", line: "reads", needs: []*job{writer}}, {name: "reads again", line: "reads", needs: []*job{writer}},
	}}
	require.NoError(t, g.print(t.Context(), b))
	require.NoError(t, b.verdict())
	assert.Len(t, b.report.Results, 2)
	assert.NoDirExists(t, filepath.Join(b.dir, "small"))
}

func TestARatioIsOverTheBestTryOfTheBestPeer(t *testing.T) {
	scripts := map[string]string{"fedpriv": "true", "rates": `printf '{"per_second": %s}\n' "$@"`}
	ours, slow, fast := &entrant{line: "rates 1200"}, &entrant{line: "$python 100"}, &entrant{line: "$python 200 400 300"}
	r := race{
		input: small, subjects: []string{"s"}, entrants: []*entrant{ours, slow, fast},
		ratios: []ratio{{of: ours, over: []*entrant{fast, slow}}},
	}
	b, out := scripted(t, "", scripts)
	require.NoError(t, r.print(t.Context(), b))
	assert.Contains(t, out.String(), "| s | 1,200 | – |\n\nThe peers were skipped")

	b.python = filepath.Join(b.dir, "rates")
	require.NoError(t, r.print(t.Context(), b))
	assert.Contains(t, out.String(), "| s | 1,200 | 100 | 400 | 3.00× |")
}
