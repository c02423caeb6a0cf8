package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/study"
)

func tinyTraining(flags ...string) []string {
	return append([]string{
		"train", "--config", "world/config.yaml", "--encoder", "ngram", "--dim", "8", "--kge-epochs", "5",
		"--qa-epochs", "1", "--hidden1", "16", "--hidden2", "16",
	}, flags...)
}

// inRuns lists what is under ./runs, hidden or not.
func (f *federation) inRuns() []string {
	paths, err := filepath.Glob(f.path("runs/*"))
	require.NoError(f.t, err)
	return paths
}

func TestAStoppedRunIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	f := newSweeps(t)
	start := time.Now()
	f.run(tinyTraining("--out", "timed")...)
	took := time.Since(start)
	const moments = 6
	for i := range moments {
		for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
			out := fmt.Sprint("runs/", signal, i)
			p := f.start(tinyTraining("--out", out)...)
			time.Sleep(took * time.Duration(i+1) / moments)
			require.NoError(t, p.Process.Signal(signal))
			failure := p.Wait()
			if _, err := os.Stat(f.path(out)); err == nil || failure == nil {
				_, err := study.OpenSubject(f.path(out))
				require.NoError(t, err)
			}
		}
	}
}

func TestAStoppedRunsTriplesAreRemoved(t *testing.T) {
	t.Parallel()
	f := newSweeps(t)
	endless := func() *process {
		p := f.start("train", "--config", "world/config.yaml", "--encoder", "ngram", "--dim", "64", "--kge-epochs", "100000")
		f.await("a silo's secret", func() bool { return len(f.files("runs/.*/silos/*/inputs.json")) > 0 })
		return p
	}
	p := endless()
	require.NoError(t, p.Process.Signal(os.Interrupt))
	p.exits(exitFailed)
	require.Empty(t, f.inRuns())

	endless().kill()
	require.NotEmpty(t, f.inRuns())
	f.run(tinyTraining("--out", "runs/next")...)
	require.Equal(t, []string{f.path("runs/next")}, f.inRuns())
}

// A limit on the size of files makes writes fail as a full disk does.
func TestARunThatCannotBeWrittenLeavesNothing(t *testing.T) {
	t.Parallel()
	f := newSweeps(t)
	for _, blocks := range []string{"0", "2", "8", "16"} {
		train := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -f $0 && exec fedpriv "$@"`, blocks}, tinyTraining()...)...)
		train.Dir = f.dir
		output, err := train.CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), "file too large")
		require.Empty(t, f.inRuns())
	}
}
