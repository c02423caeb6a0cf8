// Command timing times every command and variant of fedpriv on generated
// inputs, and its trainer and encoders beside their peers:
//
//	go run ./benchmarks/timing -python venv/bin/python
//
// What it times is data, in cases.go and races.go. docs/speed.md has the method.
//
// All work is done in child processes. Linux counts a parent's resident memory
// towards its child's peak, so this process must stay small.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/fedpriv/fedpriv/internal/store"
)

type options struct {
	only               *regexp.Regexp
	seed               uint64
	tiny               bool
	python, data, json string
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.TextVar(o.only, "only", o.only, "time only the cases whose GROUP/NAME/INPUT matches this `regexp`")
	flag.Uint64Var(&o.seed, "seed", 1, "picks the generated inputs")
	flag.BoolVar(&o.tiny, "tiny", false, "shrink every input, to see that the cases run")
	flag.Func("python", "`path` of a Python with benchmarks/peers/requirements.txt installed", absolute(&o.python))
	flag.Func("data", "`folder` of the real data sets, which reproduce needs", absolute(&o.data))
	flag.StringVar(&o.json, "json", "", "also write the figures to this `file`")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "timing:", err)
		os.Exit(1)
	}
}

// absolute reads a flag that names a path, for children that run in other folders.
func absolute(path *string) func(string) error {
	return func(value string) (err error) {
		if _, err = os.Stat(value); err == nil {
			*path, err = filepath.Abs(value)
		}
		return err
	}
}

func run(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "fedpriv-timing-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	b := newBench(o, dir, os.Stdout)
	if err := b.build(ctx); err != nil {
		return err
	}
	fmt.Fprintln(b.out, b.report.Machine)
	for _, t := range tables {
		if err := t.print(ctx, b); err != nil {
			return err
		}
	}
	return b.verdict()
}

// A table times its chosen rows and prints each as it ends. It returns an error
// only if nothing more can be timed.
type table interface {
	print(ctx context.Context, b *bench) error
}

// The longest comes last.
var tables = []table{models, encoders, commands, serving, standalone, variants, scale}

// build compiles the programs under test, and finds the peers' scripts.
func (b *bench) build(ctx context.Context) error {
	const module = "github.com/fedpriv/fedpriv"
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return fmt.Errorf("finding the source: %w; run this inside the repository", err)
	}
	b.peers = filepath.Join(strings.TrimSpace(string(root)), "benchmarks", "peers")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.dir, module+"/cmd/fedpriv", module+"/benchmarks/timing/parts")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// record keeps a result, and saves all so far, so that an interruption loses none.
func (b *bench) record(ctx context.Context, r result) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.report.Results = append(b.report.Results, r)
	if r.Error != "" {
		fmt.Fprintf(os.Stderr, "timing: %s failed: %s\n", r.Case, r.Error)
	}
	if b.json == "" {
		return nil
	}
	return store.WriteJSON(b.json, b.report)
}

func (b *bench) verdict() error {
	if len(b.report.Results) == 0 {
		return fmt.Errorf("nothing that can be timed matches -only %q; docs/speed.md names the groups", b.only)
	}
	var failures []error
	for _, r := range b.report.Results {
		if r.Error != "" {
			failures = append(failures, fmt.Errorf("%s failed", r.Case))
		}
	}
	return errors.Join(failures...)
}
