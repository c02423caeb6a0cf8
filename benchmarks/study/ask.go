package study

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Ask returns the top answers of the run in dir to a question with its topic in
// brackets. If the run needs its silos for that, they are met at the venue or,
// if that is nil, started from their folders in the run.
func Ask(ctx context.Context, dir, text string, top int, venue *fed.Venue) (reply *fed.Reply, err error) {
	question, err := dataset.ParseQuestion(text)
	if err != nil {
		return nil, err
	}
	view, err := fed.OpenView(filepath.Join(dir, serverFolder))
	if err != nil {
		return nil, err
	}
	answer := func(ctx context.Context, venue fed.Venue) (err error) {
		reply, err = view.Answer(ctx, question, top, venue)
		return err
	}
	if venue != nil || !view.Plan.NeedsSilos() {
		err = answer(ctx, *cmp.Or(venue, new(fed.Venue)))
		return reply, err
	}
	dirs := siloFolders(dir, view.Plan)
	silos := make([]*fed.Silo, len(dirs))
	for i, name := range view.Plan.Silos {
		if !exists(dirs[i]) {
			return nil, input.Errorf("this run needs its silos to answer; give --certs and --listen, and start each with `fedpriv silo`")
		}
		silos[i] = &fed.Silo{Name: name}
		if err := silos[i].LoadSecret(dirs[i]); err != nil {
			return nil, err
		}
	}
	_, err = fed.Simulate(ctx, silos, dirs, answer)
	return reply, err
}
