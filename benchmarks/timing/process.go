package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/fedpriv/fedpriv/internal/printable"
)

// patience ends a process that hangs, so that the other cases are still timed.
const patience = 30 * time.Minute

// A place is where command lines run, and what their variables stand for.
type place struct {
	programs, dir string
	variables     map[string]string
	env           []string
}

// measure runs a line to its end, and returns its cost and its standard output.
func (p place) measure(ctx context.Context, line string) (result, []byte, error) {
	words := strings.Fields(line)
	for i, word := range words {
		words[i] = os.Expand(word, func(name string) string { return p.variables[name] })
	}
	if !filepath.IsAbs(words[0]) {
		words[0] = filepath.Join(p.programs, words[0])
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	child := exec.CommandContext(ctx, words[0], words[1:]...)
	var output, log bytes.Buffer
	child.Dir, child.Stdout, child.Stderr = p.dir, &output, &log
	child.Env = append(child.Environ(), p.env...)
	// An interrupted child cleans up, and its own exit code says whether that was a failure.
	child.Cancel = func() error { return cmp.Or(child.Process.Signal(os.Interrupt), os.ErrProcessDone) }
	child.WaitDelay = 10 * time.Second

	start := time.Now()
	if err := child.Run(); err != nil {
		return result{}, nil, fmt.Errorf("%s: %w: %s", line, err, lastLines(log.String()))
	}
	state := child.ProcessState
	return result{
		Seconds:    time.Since(start).Seconds(),
		CPUSeconds: (state.UserTime() + state.SystemTime()).Seconds(),
		PeakBytes:  peakBytes(state),
	}, output.Bytes(), nil
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// lastLines keeps the end of a log, where the cause of a failure is.
func lastLines(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return printable.Text(strings.Join(lines[max(0, len(lines)-3):], " / "))
}
