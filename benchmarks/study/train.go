package study

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// A Lab is where studies run. The zero value works in silence and keeps no stages.
type Lab struct {
	Progress fed.Progress
	// Stages, unless empty, is a private folder that keeps costly stages for later
	// runs. A sweep uses one of its own.
	Stages string
}

// Train runs a federation on this machine and stores it in the folder out,
// which appears only when the run is complete.
func (l Lab) Train(ctx context.Context, s Settings, out string) (*Result, error) {
	return record(s, out, func(s Settings, dir string) (*Result, error) {
		server, silos, err := l.assemble(s, dir)
		if err != nil {
			return nil, err
		}
		var outcome *fed.Outcome
		reports, err := fed.Simulate(ctx, silos, siloFolders(dir, server.Plan), func(ctx context.Context, venue fed.Venue) (err error) {
			outcome, err = server.Run(ctx, venue)
			return err
		})
		if err != nil {
			return nil, err
		}
		result, err := newResult(s, server, outcome)
		if err != nil {
			return nil, err
		}
		return result, result.addSilos(outcome.View, reports)
	})
}

// Serve is the server's half of Train, for the named silos, which join it at the venue.
func (l Lab) Serve(ctx context.Context, s Settings, silos []string, venue fed.Venue, out string) (*Result, error) {
	return record(s, out, func(s Settings, dir string) (_ *Result, err error) {
		corpus := new(Corpus)
		for _, name := range silos {
			corpus.Silos = append(corpus.Silos, partition.Silo{Name: name})
		}
		if corpus.Declared, err = s.Data.Declaration(); err != nil {
			return nil, err
		}
		if corpus.Train, corpus.Dev, corpus.Test, err = s.Data.readQuestions(); err != nil {
			return nil, err
		}
		server, err := l.newServer(s, corpus, dir)
		if err != nil {
			return nil, err
		}
		outcome, err := server.Run(ctx, venue)
		if err != nil {
			return nil, err
		}
		return newResult(s, server, outcome)
	})
}

// record makes a run's folder from what run leaves in it, its result and its settings.
func record(s Settings, out string, run func(s Settings, dir string) (*Result, error)) (result *Result, err error) {
	start := time.Now()
	if s, err = s.absolute(); err != nil {
		return nil, err
	}
	if err := s.validateRun(); err != nil {
		return nil, err
	}
	err = store.Folder(out, func(dir string) (err error) {
		if result, err = run(s, dir); err != nil {
			return err
		}
		result.Run, result.Seconds.Total = out, time.Since(start).Seconds()
		if s.Secrets = ""; s.Seed == nil && exists(filepath.Join(dir, silosFolder)) {
			s.Secrets = silosFolder
		}
		if err := cmp.Or(s.writeConfig(filepath.Join(dir, configFile)), result.write(dir)); err != nil {
			return err
		}
		return store.Seal(dir)
	})
	return result, err
}

// Measure is Train for when only the figures matter. It keeps them, and the
// config, in a folder under dir that is named for the settings and the data,
// and trains only if that is not there yet.
func (l Lab) Measure(ctx context.Context, s Settings, dir string) (*Result, error) {
	s, err := s.absolute()
	if err != nil {
		return nil, err
	}
	digest, err := s.digest()
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, digest[:16])
	if err := l.complete(ctx, s, dir, false); err != nil {
		return nil, err
	}
	run, err := OpenRun(dir)
	if err != nil {
		return nil, err
	}
	return run.Result, errors.Join(os.RemoveAll(ServerFolder(dir)), os.RemoveAll(filepath.Join(dir, silosFolder)))
}

func (s Settings) validateRun() error {
	if err := s.Validate(); err != nil {
		return err
	}
	if s.Data.Train == "" {
		return input.Errorf("no questions are named; give --train FILE")
	}
	return nil
}
