package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/study"
)

// newSweeps returns a folder with a tiny world, in which to start sweeps.
func newSweeps(t *testing.T) *federation {
	f := &federation{t: t, dir: t.TempDir()}
	f.run("data", "generate", "--entities", "300", "--questions", "300", "--out", "world")
	return f
}

func (f *federation) sweep(out string, flags ...string) *process {
	return f.start(append([]string{
		"sweep", "--config", "world/config.yaml", "--encoder", "ngram", "--dim", "8", "--kge-epochs", "5",
		"--qa-epochs", "2", "--hidden1", "16", "--hidden2", "16", "--out", out,
	}, flags...)...)
}

func (f *federation) shards(n int, out string, flags ...string) (shards []*process) {
	for i := range n {
		shards = append(shards, f.sweep(out, append(flags, "--shard", fmt.Sprintf("%d/%d", i+1, n))...))
	}
	return shards
}

// requireTidy fails on anything unfinished or temporary in a finished sweep.
func (f *federation) requireTidy(out string) {
	require.NoError(f.t, fs.WalkDir(os.DirFS(f.path(out)), ".", func(name string, _ fs.DirEntry, err error) error {
		assert.NotRegexp(f.t, "partial|^stages", name)
		return err
	}))
	require.FileExists(f.t, f.path(out+"/report.html"))
}

func TestKilledShardsResumeToTheFiguresOfOneProcess(t *testing.T) {
	t.Parallel()
	f, grid := newSweeps(t), []string{"--sigma", "0,0.1", "--seed", "1,2"}
	whole := f.sweep("whole", grid...)

	// Repeated until the kill lands in the middle of a cell.
	for caught := false; !caught; {
		require.NoError(t, os.RemoveAll(f.path("parts")))
		first := f.sweep("parts", append(grid, "--shard", "1/3")...)
		first.says("embed")
		first.kill()
		partial, err := filepath.Glob(f.path("parts/cells/.*partial*"))
		require.NoError(t, err)
		caught = len(partial) > 0
	}
	allExit(0, f.sweep("parts", append(grid, "--shard", "2/3")...), f.sweep("parts", append(grid, "--shard", "3/3")...))

	var partly study.Findings
	require.NoError(t, json.Unmarshal([]byte(f.run("report", "parts", "--out", "partly", "--json")), &partly))
	assert.Contains(t, partly.Missing, "parts/cells/02_seed=1_sigma=0.1")
	assert.NoFileExists(t, f.path("parts/report.html"))

	// A scheduler may start a shard twice, and someone may join in with no shard at all.
	allExit(0, append(f.shards(3, "parts", grid...), f.sweep("parts", append(grid, "--shard", "1/3")...), f.sweep("parts", grid...), whole)...)
	f.requireTidy("parts")
	for _, table := range []string{"table.csv", "attacks.csv", "ranks.csv"} {
		require.NotEmpty(t, f.read("whole/"+table))
		assert.Equal(t, strings.ReplaceAll(f.read("whole/"+table), "whole/cells", "parts/cells"), f.read("parts/"+table), table)
	}
}

func TestShardsThatStartTogetherShareSecretsAndEmbeddings(t *testing.T) {
	t.Parallel()
	f := newSweeps(t)
	shards := f.shards(5, "out", "--sigma", "0,0.1,0.2,0.3", "--no-attack") // one has no cell
	allExit(0, shards...)
	f.requireTidy("out")

	var drawn []string
	for _, silo := range siloNames {
		secrets := map[string]bool{}
		ledgers := f.files("out/cells/*/silos/" + silo + "/ledger.json")
		require.Len(t, ledgers, 4)
		for _, text := range ledgers {
			var ledger struct{ Secret json.RawMessage }
			require.NoError(t, json.Unmarshal([]byte(text), &ledger))
			secrets[string(ledger.Secret)] = true
		}
		assert.Len(t, secrets, 1, silo)
		drawn = slices.AppendSeq(drawn, maps.Keys(secrets))

		trainings := 0
		for _, shard := range shards {
			trainings += strings.Count(f.read(shard.stderr), "embed "+silo+": 5/5")
		}
		assert.Equal(t, 1, trainings, silo)
	}
	assert.Len(t, slices.Compact(drawn), len(siloNames), "each silo has a secret of its own")
}
