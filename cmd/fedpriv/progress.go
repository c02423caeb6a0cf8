package main

import (
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/printable"
)

// inLab runs work with progress on standard error, and clears that away before it returns.
func inLab[T any](work func(study.Lab) (T, error)) (T, error) {
	progress, stop := progressLines(), func() {}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		progress, stop = progressBars()
	}
	defer stop()
	var mutex sync.Mutex
	return work(study.Lab{Progress: func(stage string, done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		progress(stage, done, total)
	}})
}

// progressLines prints a line when a stage ends, and now and then while it runs.
func progressLines() fed.Progress {
	last := time.Now()
	return func(stage string, done, total int) {
		if done == total || time.Since(last) > 10*time.Second {
			last = time.Now()
			say(os.Stderr, "%s: %d/%d", stage, done, total)
		}
	}
}

func progressBars() (progress fed.Progress, stop func()) {
	screen, bars := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(32)), map[string]*mpb.Bar{}
	progress = func(stage string, done, total int) {
		if bars[stage] == nil {
			bars[stage] = screen.AddBar(0, mpb.BarRemoveOnComplete(),
				mpb.PrependDecorators(decor.Name(printable.Text(stage), decor.WCSyncSpaceR)),
				mpb.AppendDecorators(decor.CountersNoUnit("%d/%d")))
		}
		bars[stage].SetCurrent(int64(done))
		bars[stage].SetTotal(int64(total), done == total)
		if done == total {
			delete(bars, stage)
		}
	}
	return progress, func() {
		for _, bar := range bars {
			bar.Abort(true)
		}
		screen.Wait()
	}
}
