package study

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/store"
)

// An examination hands each adversary's evidence to the attacks on it.
type examination struct {
	Lab
	*Subject
	shadowed   []shadow // nil unless there is a withheld-triples control
	retraining time.Duration
	hollow     []score.Case // by silo: its case without the rows' values, which a noise control does not read
}

func isOnRows(f score.Front) bool {
	return f.Target == score.TargetEmbeddings && f.Adversary == score.Server
}

func (e *examination) attackAll(ctx context.Context, fronts []score.Front) ([]score.Result, error) {
	// Only rows are attacked a silo at a time; the other attacks answer for all silos at once.
	fronts = slices.CompactFunc(slices.Clone(fronts), func(a, b score.Front) bool {
		return a.Target == b.Target && a.Adversary == b.Adversary && !isOnRows(a)
	})
	e.hollow = make([]score.Case, len(e.Silos))
	group, attacking := errgroup.WithContext(ctx)
	group.SetLimit(1)
	if e.isSmall() { // an attack on few rows cannot keep two cores busy
		group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	}
	results, progress := make([][]score.Result, len(fronts)), e.Progress.Of("attack")
	var done atomic.Int64
	for i, front := range fronts {
		group.Go(func() (err error) {
			if results[i], err = e.attack(attacking, front); err != nil {
				return fmt.Errorf("attacking %s: %w", front, err)
			}
			progress(int(done.Add(1)), len(fronts))
			return nil
		})
	}
	if err := group.Wait(); err != nil || !slices.ContainsFunc(fronts, isOnRows) {
		return slices.Concat(results...), err
	}
	controls, err := e.noiseControls(ctx)
	return append(slices.Concat(results...), controls...), err
}

func (e *examination) attack(ctx context.Context, front score.Front) ([]score.Result, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case front.Adversary != score.Server:
		own, err := fed.OpenView(SiloFolder(e.Name, strings.TrimPrefix(front.Adversary, score.Insider(""))))
		if err != nil {
			return nil, err
		}
		return score.Inside(ctx, own, e.Silos)
	case front.Target == score.TargetScores:
		return e.attackSums(ctx)
	case front.Target == score.TargetCandidates:
		evidence, err := e.lists()
		if err != nil {
			return nil, err
		}
		return score.Candidates(ctx, evidence, e.Silos)
	}
	return e.attackRows(ctx, slices.Index(e.Plan.Silos, front.Silo))
}

func (e *examination) attackSums(ctx context.Context) ([]score.Result, error) {
	results, err := score.Sums(ctx, e.server, e.Silos)
	if err != nil {
		return nil, err
	}
	for _, silo := range e.Silos {
		own, err := fed.OpenView(SiloFolder(e.Name, silo.Name))
		if err != nil {
			return nil, err
		}
		rows, err := own.FirstRows()
		if err != nil {
			return nil, err
		}
		probed, err := score.Probed(ctx, score.Case{Upload: rows, Truth: silo.Truth})
		if err != nil {
			return nil, err
		}
		results = append(results, probed...)
	}
	return results, nil
}

func (e *examination) attackRows(ctx context.Context, silo int) (_ []score.Result, err error) {
	c := score.Case{Truth: e.Silos[silo].Truth}
	if e.Plan.Fusion == "mean" {
		c.Silos = e.Silos
	}
	if c.Upload, err = e.upload(e.Silos[silo].Name); err != nil {
		return nil, err
	}
	if e.shadowed != nil {
		shadow := e.shadowed[silo]
		if c.Shadow, c.Withheld = shadow.rows, shadow.withheld; c.Shadow == nil {
			if err := e.retrain(func() (err error) { c.Shadow, err = shadow.train(); return err }); err != nil {
				return nil, err
			}
		}
	}
	e.hollow[silo] = score.Case{Upload: c.Upload, Truth: c.Truth, Silos: c.Silos}
	e.hollow[silo].Upload.Rows.Data = nil
	return score.Leakage(ctx, c)
}

func (e *examination) noiseControls(ctx context.Context) ([]score.Result, error) {
	inputs := []any{e.Plan.Fusion}
	for _, c := range e.hollow {
		inputs = append(inputs, c.Upload, c.Truth.Relations.Names(), c.Truth.Triples)
	}
	_, controls, err := store.Stages(e.Stages).Stage("noise-controls", inputs, func() (store.Tensors, []score.Result, error) {
		controls, err := score.NoiseControls(ctx, e.hollow...)
		return nil, controls, err
	})
	return controls, err
}

// retrain times some training, which is never done beside an attack.
func (e *examination) retrain(train func() error) error {
	start := time.Now()
	if err := train(); err != nil {
		return fmt.Errorf("retraining for the withheld-triples control, which --no-retrain skips: %w", err)
	}
	e.retraining += time.Since(start)
	return nil
}
