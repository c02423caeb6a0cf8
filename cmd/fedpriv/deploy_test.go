package main

import (
	"context"
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/benchmarks/study"
)

// TestDeploymentPage runs the manual's shell blocks, and expects the lines of its text blocks.
func TestDeploymentPage(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/deployment.md")
	require.NoError(t, err)
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] += block[2]
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())

	ctx, cancel := context.WithTimeout(t.Context(), hang)
	defer cancel()
	script := strings.ReplaceAll(blocks["sh"], "127.0.0.1:7443", free.Addr().String())
	// The trap ends the silos that a failed step would leave waiting.
	bash := exec.CommandContext(ctx, "bash", "-euc", "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"+script)
	bash.Dir, bash.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setpgid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	output, err := bash.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NotEmpty(t, blocks["text"])
	for line := range strings.Lines(blocks["text"]) {
		assert.Contains(t, string(output), strings.TrimSpace(line))
	}
}

func TestDeploymentMatchesTrain(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, flags string
		needsSilos  bool
	}{
		{"concat", "--sigma 0", false},
		{"mean", "--fusion mean --ranker anchor", false},
		{"secure", "--fusion secure --ranker anchor", true},
		{"aligned", "--align", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			f, flags := newFederation(t), strings.Fields(test.flags)
			server := f.server(flags...)
			allExit(0, append(f.silos(), server)...)
			f.requireSameAsTrain(flags)
			f.requireNothingOfTheSilos()

			question := []string{"--json", "--top", "3", "name the mariners sworn to the owners of [Quetar]"}
			want := f.run(append([]string{"ask", "--run", "alone"}, question...)...)
			var reply inquiry.Trace
			require.NoError(t, json.Unmarshal([]byte(want), &reply))
			require.Len(t, reply.Answers, 3)
			assert.Contains(t, f.read("world/graph.tsv"), reply.Answers[0].Entity)

			question = append([]string{"--run", "run"}, question...)
			ask := f.start(append([]string{"ask"}, question...)...)
			if test.needsSilos {
				ask.exits(exitWrongInput)
				ask.says("needs its silos to answer")
				ask = f.host("ask", question...)
				allExit(0, f.silos()...)
			}
			assert.JSONEq(t, want, ask.exits(0))
		})
	}
}

// requireSameAsTrain trains into the folder "alone", and compares the deployed run with that.
func (f *federation) requireSameAsTrain(flags []string) {
	args := append([]string{"train", "--config", "run.yaml", "--out", "alone"}, flags...)
	for _, name := range siloNames {
		args = append(args, "--silo", name+"=parts/silos/"+name+".tsv")
	}
	f.run(args...)
	alone, err := study.OpenRun(f.path("alone"))
	require.NoError(f.t, err)
	deployed, err := study.OpenRun(f.path("run"))
	require.NoError(f.t, err)
	require.Greater(f.t, alone.Result.Test.MRR, 0.0)
	require.Equal(f.t, alone.Result.Dev, deployed.Result.Dev)
	require.Equal(f.t, alone.Result.Test, deployed.Result.Test)
	require.Equal(f.t, alone.Result.Candidates.SHA256, deployed.Result.Candidates.SHA256)
	require.Equal(f.t, f.read("alone/ranks.json"), f.read("run/ranks.json"))
}

// requireNothingOfTheSilos looks through the server's folder for a silo's secret and its private files.
func (f *federation) requireNothingOfTheSilos() {
	var ledger struct{ Secret string }
	require.NoError(f.t, json.Unmarshal([]byte(f.read("trial/silos/crews/state/ledger.json")), &ledger))
	require.NotEmpty(f.t, ledger.Secret)
	require.NoError(f.t, fs.WalkDir(os.DirFS(f.dir), "run", func(path string, entry fs.DirEntry, err error) error {
		require.NoError(f.t, err)
		assert.NotContains(f.t, []string{"silos", "stages", "ledger.json", "silo.json", "triples.tsv", "relations.txt", "own-names.txt", "columns.safetensors"}, entry.Name())
		assert.NotContains(f.t, f.read(path), ledger.Secret, path)
		if strings.HasPrefix(path, "run/server/") { // elsewhere, the questions' own types name relations
			assert.NotContains(f.t, f.read(path), "captained_by", path)
		}
		return nil
	}))
}

func TestRefusalShowsOnBothSides(t *testing.T) {
	t.Parallel()
	f := newFederation(t)
	f.write("strict.yaml", strings.Replace(openPolicy, "min-sigma: 0\n", "min-sigma: 0.5\n", 1))
	server, strict := f.server(), f.silo("crews", "--policy", "strict.yaml")
	others := []*process{f.silo("harbours"), f.silo("trade")}

	const reason = "refused the plan: it asks for rows at σ = 0.05, and its policy's min-sigma is 0.5"
	strict.exits(exitWrongInput)
	strict.says(reason)
	server.exits(exitFailed)
	server.says("silo crews: " + reason)
	for _, silo := range others {
		silo.exits(exitFailed)
		silo.says("the run ended because of silo crews")
	}
	log := f.read("trial/silos/crews/state/sent.jsonl")
	assert.Contains(t, log, reason)
	assert.NotContains(t, log, `"sending"`)
	assert.Empty(t, f.files("*run*/*"))
}
