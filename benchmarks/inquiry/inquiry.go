// Package inquiry puts questions to a finished run, and traces each one from
// its topic, across the silos, to the ranked answers.
//
// Start with [Open] and [Inquiry.Ask]. [OpenSweep] does the same for every cell
// of a sweep, and adds what the server can work out about a topic.
//
// Everything here is made from the server's View and its own questions, unless
// [Options.ShowPrivate] is set. All that then comes from the silos' triples
// passes through private.go, into fields named Private.
package inquiry

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Options say how a run is opened. The zero value shows nothing private.
type Options struct {
	// ShowPrivate adds the silos' own triples, for demonstration. It needs their folders.
	ShowPrivate bool
	// Venue, unless nil, is where the silos of a deployed run are met, if the run
	// needs them. Otherwise they are started from their folders in the run.
	Venue *fed.Venue
	// Progress is told of downloads.
	Progress fed.Progress

	hurried bool // see attribute
}

// An Inquiry is a run that is open for questions. It is safe for concurrent use.
type Inquiry struct {
	view     *fed.View
	answerer *fed.Answerer
	names    *directory
	known    knownQuestions
	holders  holders
	private  privateTriples // nil unless they are to be shown
}

// Open loads the run in dir, of which it needs only the server's folder.
func Open(ctx context.Context, dir string, options Options) (*Inquiry, error) {
	if cells, _ := study.SweepCells(dir); cells != nil {
		_, err := study.OpenRun(dir) // which says how to pick a cell
		return nil, err
	}
	options.hurried = true
	return open(ctx, dir, options, &fed.Encoders{Progress: options.Progress})
}

func open(ctx context.Context, dir string, options Options, encoders *fed.Encoders) (_ *Inquiry, err error) {
	if !exists(study.ServerFolder(dir)) {
		return nil, input.Errorf("%s is not a finished run, as there is no %s; make one with `fedpriv train`", dir, study.ServerFolder(dir))
	}
	in := new(Inquiry)
	if in.view, err = fed.OpenView(study.ServerFolder(dir)); err != nil {
		return nil, err
	}
	// Before any silo is summoned, since a missing folder is a likely mistake.
	if options.ShowPrivate {
		if in.private, err = readPrivate(dir, in.view); err != nil {
			return nil, err
		}
	}
	var aside sync.WaitGroup
	var errHolders error
	aside.Go(func() { in.holders, errHolders = attribute(ctx, in.view, options.hurried) })
	aside.Go(func() { in.known = readKnown(dir) })
	in.answerer, err = in.view.Answerer(ctx, encoders, summons(dir, in.view.Plan, options.Venue))
	if aside.Wait(); err != nil {
		return nil, err
	}
	if errHolders != nil {
		return nil, errors.Join(errHolders, in.Close())
	}
	names := make([]string, in.view.Entities.Len())
	for id := range names {
		names[id] = in.answerer.Name(int32(id))
	}
	in.names = newDirectory(names)
	return in, nil
}

// Close sends the silos home, if the run needed them.
func (in *Inquiry) Close() error { return in.answerer.Close() }

// Silos returns the silos' names.
func (in *Inquiry) Silos() []string { return in.view.Plan.Silos }

// Warnings say what this run cannot show, and why.
func (in *Inquiry) Warnings() []string {
	warnings := []string{}
	if in.known.missing != nil {
		warnings = append(warnings, "The run's own questions and gold answers are not available: "+in.known.missing.Error())
	}
	if plan := in.view.Plan; plan.PerturbAt == "eval" && plan.Sigma.String() != "0" {
		warnings = append(warnings, "With perturb-at eval the server holds the clean rows, and these answers and attacks use them. σ changed only the run's stored ranks.")
	}
	return warnings
}

func summons(dir string, plan fed.Plan, venue *fed.Venue) fed.Summons {
	return func(ctx context.Context, conduct func(context.Context, fed.Venue) error) error {
		if venue != nil {
			return conduct(ctx, *venue)
		}
		var silos []*fed.Silo
		var folders []string
		for _, name := range plan.Silos {
			silo, folder := &fed.Silo{Name: name}, study.SiloFolder(dir, name)
			if !exists(folder) {
				return input.Errorf("this run needs its silos to answer; give --certs and --listen, and start each with `fedpriv silo`")
			}
			if err := silo.LoadSecret(folder); err != nil {
				return err
			}
			silos, folders = append(silos, silo), append(folders, folder)
		}
		_, err := fed.Simulate(ctx, silos, folders, conduct)
		return err
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
