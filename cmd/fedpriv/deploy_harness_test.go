package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// hang is how long a test waits before it calls something a hang.
const hang = 2 * time.Minute

var siloNames = []string{"crews", "harbours", "trade"}

const openPolicy = `peers: [crews, harbours, trade]
fusions: [concat, secure, mean]
unions: [masked]
min-sigma: 0
exact-neighbours: true
entity-names: true
alignment: {peer-names: 5000, lookups: 600, resolves: 30}
`

// smallRun are settings that `train` and `server` share.
const smallRun = `train: parts/train.jsonl
dev: parts/dev.jsonl
test: parts/test.jsonl
seed: 7
sigma: 0.05
encoder: ngram
dim: 16
kge-epochs: 10
qa-epochs: 2
hidden1: 48
hidden2: 32
`

// A federation is a folder with split data, certificates and a policy, and the
// processes that run in it. The silos reach the server through a relay, so that
// the server can take any free port, and a test can hold the traffic.
type federation struct {
	t     *testing.T
	dir   string
	relay net.Listener

	upstream atomic.Pointer[string] // the server's address; nil while there is none
	carried  atomic.Int64
	hold     atomic.Pointer[func()] // unless nil, called before anything is passed on
}

func newFederation(t *testing.T) *federation {
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, relay.Close()) })
	f := &federation{t: t, dir: t.TempDir(), relay: relay}
	go func() {
		for silo, err := relay.Accept(); err == nil; silo, err = relay.Accept() {
			go f.connect(silo)
		}
	}()
	f.run("data", "generate", "--entities", "500", "--questions", "600", "--out", "world")
	f.run("data", "split", "--config", "world/config.yaml", "--out", "parts")
	f.run("certs", "trial", "--silos", strings.Join(siloNames, ","), "--out", "trial")
	f.write("policy.yaml", openPolicy)
	f.write("run.yaml", smallRun)
	return f
}

//nolint:errcheck // Connections break on purpose, and the processes report it.
func (f *federation) connect(silo net.Conn) {
	defer silo.Close()
	address := f.upstream.Load()
	if address == nil {
		return
	}
	server, err := net.Dial("tcp", *address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		io.Copy(server, io.TeeReader(silo, f))
		server.Close()
	}()
	io.Copy(silo, io.TeeReader(server, f))
}

// Write sees whatever the relay is about to pass on.
func (f *federation) Write(p []byte) (int, error) {
	f.carried.Add(int64(len(p)))
	if hold := f.hold.Load(); hold != nil {
		(*hold)()
	}
	return len(p), nil
}

func (f *federation) path(name string) string { return filepath.Join(f.dir, name) }

func (f *federation) write(name, text string) {
	require.NoError(f.t, os.WriteFile(f.path(name), []byte(text), 0o600))
}

// files returns the text of each file that matches, by its path in the federation.
func (f *federation) files(pattern string) map[string]string {
	texts := map[string]string{}
	paths, _ := filepath.Glob(f.path(pattern))
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			texts[strings.TrimPrefix(path, f.dir+"/")] = string(text)
		}
	}
	return texts
}

func (f *federation) read(name string) string { return f.files(name)[name] }

// A process is a running fedpriv, whose output goes to files in the federation.
type process struct {
	*exec.Cmd
	f              *federation
	stdout, stderr string
}

func (f *federation) start(args ...string) *process {
	ctx, cancel := context.WithTimeout(f.t.Context(), hang)
	p := &process{Cmd: exec.CommandContext(ctx, "fedpriv", args...), f: f}
	output := func() (io.Writer, string) {
		file, err := os.CreateTemp(f.dir, "output")
		require.NoError(f.t, err)
		f.t.Cleanup(func() { require.NoError(f.t, file.Close()) })
		return file, filepath.Base(file.Name())
	}
	p.Dir = f.dir
	p.Stdout, p.stdout = output()
	p.Stderr, p.stderr = output()
	require.NoError(f.t, p.Start())
	f.t.Cleanup(func() {
		cancel()
		p.Wait() //nolint:errcheck,gosec // Only to reap one that the test left running.
		if f.t.Failed() {
			f.t.Logf("%s\n%s", args, f.read(p.stderr))
		}
	})
	return p
}

// run returns the standard output of a command that must succeed.
func (f *federation) run(args ...string) string { return f.start(args...).exits(0) }

// host starts `server` or `ask`, and points the relay at it.
func (f *federation) host(command string, args ...string) *process {
	p := f.start(slices.Concat([]string{command, "--certs", "trial/server", "--listen", "127.0.0.1:0"}, args)...)
	f.upstream.Store(&p.says(`listening on (\S+) as`)[1])
	return p
}

func (f *federation) server(flags ...string) *process {
	return f.host("server", append([]string{"--silos", strings.Join(siloNames, ","), "--config", "run.yaml", "--out", "run"}, flags...)...)
}

func (f *federation) silo(name string, flags ...string) *process {
	state := "trial/silos/" + name + "/state"
	require.NoError(f.t, os.MkdirAll(f.path(state), 0o700))
	return f.start(append([]string{
		"silo", "--certs", "trial/silos/" + name, "--state", state, "--server", f.relay.Addr().String(),
		"--graph", "parts/silos/" + name + ".tsv", "--policy", "policy.yaml", "--test-seed", "7",
	}, flags...)...)
}

func (f *federation) silos(flags ...string) (silos []*process) {
	for _, name := range siloNames {
		silos = append(silos, f.silo(name, flags...))
	}
	return silos
}

func (f *federation) await(what string, happened func() bool) {
	f.t.Helper()
	require.Eventually(f.t, happened, hang, 2*time.Millisecond, what)
}

// says waits for the pattern on standard error, and returns its submatches.
func (p *process) says(pattern string) []string {
	p.f.t.Helper()
	expected := regexp.MustCompile(pattern)
	p.f.await(pattern, func() bool { return expected.MatchString(p.f.read(p.stderr)) })
	return expected.FindStringSubmatch(p.f.read(p.stderr))
}

// exits waits for that exit code, and returns the standard output.
func (p *process) exits(code int) string {
	p.f.t.Helper()
	err := p.Wait()
	require.Equal(p.f.t, code, p.ProcessState.ExitCode(), "%s: %v", p.Args, err)
	return p.f.read(p.stdout)
}

func (p *process) kill() {
	require.NoError(p.f.t, p.Process.Kill())
	p.exits(-1)
}

func allExit(code int, processes ...*process) {
	for _, p := range processes {
		p.exits(code)
	}
}
