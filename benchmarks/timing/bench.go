package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
)

// A bench runs jobs, each at most once on an input.
type bench struct {
	options
	dir    string // holds the programs, and a folder for each input
	peers  string // holds the peers' scripts
	out    io.Writer
	done   map[task]result
	report report
}

type task struct {
	*job
	input
}

func newBench(o options, dir string, out io.Writer) *bench {
	return &bench{options: o, dir: dir, out: out, done: map[task]result{}, report: report{Format: 1, Machine: describeMachine(o)}}
}

func (b *bench) chosen(table, row string, in input) bool {
	return b.only.MatchString(path.Join(table, row, in.name))
}

func (b *bench) sized(in input) input {
	if b.tiny {
		return in.shrunk()
	}
	return in
}

func (b *bench) time(ctx context.Context, j *job, in input) result {
	r, done := b.done[task{j, in}]
	if !done {
		var err error
		if r, err = b.perform(ctx, j, in); err != nil {
			r = result{Error: err.Error()}
		}
		b.done[task{j, in}] = r
	}
	return r
}

func (b *bench) perform(ctx context.Context, j *job, in input) (r result, err error) {
	place, err := b.prepare(ctx, in, j.needs)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(filepath.Join(place.dir, "scratch"))) }()
	for name, text := range j.files {
		if err := os.WriteFile(filepath.Join(place.dir, name), []byte(text), 0o600); err != nil {
			return r, err
		}
	}
	if strings.Contains(j.line, "$address") {
		if place.variables["address"], err = freeAddress(); err != nil {
			return r, err
		}
	}
	if strings.Contains(j.line, "$asked") {
		questions, err := place.testQuestions()
		if err != nil {
			return r, err
		}
		place.variables["asked"] = questions[0]
	}
	if j.clients > 0 {
		return place.measureServing(ctx, j.line, j.clients)
	}
	return place.measureTogether(ctx, append([]string{j.line}, j.beside...))
}

// prepare runs the jobs that another needs, and returns the place to run it in.
func (b *bench) prepare(ctx context.Context, in input, needs []*job) (place, error) {
	for _, need := range needs {
		if r := b.time(ctx, need, in); r.Error != "" {
			return place{}, fmt.Errorf("it needs %q, which failed: %s", need.name, r.Error)
		}
	}
	size := b.sized(in)
	p := place{programs: b.dir, dir: filepath.Join(b.dir, in.name), variables: map[string]string{
		"entities": fmt.Sprint(size.entities), "relations": fmt.Sprint(size.relations), "questions": fmt.Sprint(size.questions),
		"seed": fmt.Sprint(b.seed), "data": b.data, "python": b.python, "peers": b.peers,
	}}
	return p, os.MkdirAll(p.dir, 0o700)
}

// measureTogether runs lines side by side. It gives the longest time and the sum of the peaks.
func (p place) measureTogether(ctx context.Context, lines []string) (total result, err error) {
	results := make([]result, len(lines))
	all, ctx := errgroup.WithContext(ctx)
	for i, line := range lines {
		all.Go(func() (err error) {
			results[i], _, err = p.measure(ctx, line)
			return err
		})
	}
	err = all.Wait()
	for _, r := range results {
		total.Seconds = max(total.Seconds, r.Seconds)
		total.CPUSeconds += r.CPUSeconds
		total.PeakBytes += r.PeakBytes
	}
	return total, err
}

// testQuestions returns the world's test questions, with their topics in brackets.
func (p place) testQuestions() ([]string, error) {
	questions, err := dataset.ReadQuestions(filepath.Join(p.dir, "world", "test.jsonl"))
	texts := make([]string, len(questions))
	for i, q := range questions {
		texts[i] = q.Masked("[" + q.Topic + "]")
	}
	return texts, err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
