package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/internal/grouping"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// What a sweep's folder holds, besides the report.
const (
	sweepFile     = "sweep.json"
	cellsFolder   = "cells"
	stagesFolder  = "stages"  // what the cells share; removed when all are done
	secretsFolder = "secrets" // of an unseeded sweep, so that its cells share embeddings
	locksFolder   = ".locks"
)

// SweepOptions say what a sweep does beyond training. The zero value attacks every cell.
type SweepOptions struct {
	NoAttack bool
	Shard    Shard
	// Limits are those within which the report names the best setting.
	Limits score.Limits
}

// A sweepRecord is written first, so that a sweep can be recognised, joined and resumed.
type sweepRecord struct {
	Format int `json:"format"`
	// Digest covers every cell's settings and input files.
	Digest string   `json:"digest"`
	Cells  []string `json:"cells"`
	// Replicates gathers the indices of the cells that differ only in their seed.
	Replicates [][]int `json:"replicates"`
	// Attacks says that a cell is not finished until it has been attacked.
	Attacks bool `json:"attacks"`
}

const sweepFormat = 1

// Sweep trains and attacks every combination of the choices, and writes the
// report, all under out. Given the folder of the same sweep, it does only what
// is left, and other processes may be at work there. A shard that leaves cells
// unfinished writes no report, and its findings only name them.
func (l Lab) Sweep(ctx context.Context, choices Choices, out string, options SweepOptions) (findings *Findings, err error) {
	sweep, err := planSweep(choices, out, options)
	if err != nil {
		return nil, err
	}
	place, err := enter(ctx, out, sweep)
	if err != nil {
		return nil, err
	}
	l.Stages = filepath.Join(out, stagesFolder)
	failure := l.work(ctx, place, sweep, options)
	err = place.leave(func(alone bool) (err error) {
		if failure != nil {
			return failure
		}
		findings = newFindings(options.Limits)
		if err := findings.addSweep(out); err != nil {
			return err
		}
		finished := len(findings.Missing) == 0
		if finished && alone {
			err = os.RemoveAll(l.Stages)
		}
		if finished || options.Shard == (Shard{}) {
			err = errors.Join(err, findings.write(out))
		}
		return err
	})
	return findings, err
}

func (l Lab) work(ctx context.Context, place *workplace, sweep *plannedSweep, options SweepOptions) error {
	for _, i := range options.Shard.deal(sweep.cells) {
		name, lab := sweep.record.Cells[i], l
		lab.Progress = l.Progress.Within(fmt.Sprintf("[%d/%d] ", i+1, len(sweep.cells)))
		if err := place.atCell(ctx, name, func(dir string) error { return lab.complete(ctx, sweep.cells[i], dir, !options.NoAttack) }); err != nil {
			return fmt.Errorf("cell %s: %w", name, err)
		}
	}
	return nil
}

// complete does whatever a cell still lacks.
func (l Lab) complete(ctx context.Context, s Settings, dir string, attack bool) error {
	if !exists(dir) {
		if _, err := l.Train(ctx, s, dir); err != nil {
			return err
		}
	}
	if !attack {
		return nil
	}
	run, err := OpenRun(dir)
	if err != nil {
		return err
	}
	stored, err := run.StoredAttacks()
	if err == nil && !stored.Complete() {
		_, err = l.Attack(ctx, run, AttackOptions{Retrain: true})
	}
	return err
}

type plannedSweep struct {
	record  sweepRecord
	cells   []Settings
	secrets []string // the folders in which the cells will look for their silos' secrets
}

// planSweep resolves and checks every cell, so that no mistake surfaces hours in.
func planSweep(choices Choices, out string, options SweepOptions) (*plannedSweep, error) {
	grid, err := choices.cells()
	if err = errors.Join(err, options.Limits.Validate()); err != nil {
		return nil, err
	}
	sweep := &plannedSweep{record: sweepRecord{Format: sweepFormat, Attacks: !options.NoAttack}}
	var digests []string
	checked := map[string]extent{}
	for i, cell := range grid {
		s, silos, err := checkCell(cell, checked)
		if err != nil {
			return nil, err
		}
		digest, err := s.digest()
		if err != nil {
			return nil, err
		}
		name := cellName(i, cell, choices.varied())
		if twin := slices.Index(digests, digest); twin >= 0 {
			return nil, input.Errorf("cells %s and %s are the same; give each value of %s once", sweep.record.Cells[twin], name, strings.Join(choices.varied(), ", "))
		}
		digests = append(digests, digest)
		sweep.add(name, s, silos, out)
	}
	sweep.record.Replicates = grouping.Indices(sweep.cells, func(s Settings) string {
		s.Seed, s.Secrets = nil, ""
		return fmt.Sprintf("%q", Fields(&s))
	})
	sweep.record.Digest, err = store.Digest(digests)
	return sweep, err
}

func (p *plannedSweep) add(name string, s Settings, silos []string, out string) {
	// A named folder of secrets that does not exist is a mistake, for Train to report.
	if s.Seed == nil && (s.Secrets == "" || exists(s.Secrets)) {
		s.Secrets = cmp.Or(s.Secrets, filepath.Join(out, secretsFolder))
		for _, silo := range silos {
			p.secrets = with(p.secrets, filepath.Join(s.Secrets, silo))
		}
	}
	p.cells, p.record.Cells = append(p.cells, s), append(p.record.Cells, name)
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.=_-]+`)

func cellName(index int, cell Choices, varied []string) string {
	name := fmt.Sprintf("%02d", index+1)
	for _, setting := range varied {
		name += "_" + setting + "=" + unsafeInName.ReplaceAllString(filepath.Base(cell[setting][0]), "-")
	}
	return name[:min(len(name), 120)]
}

// checkCell resolves a cell, reads its data, and holds that against what else
// names silos and relations. checked keeps the extent of the data read so far.
func checkCell(cell Choices, checked map[string]extent) (s Settings, silos []string, err error) {
	if s, err = cell.One(); err != nil {
		return s, nil, err
	}
	if s, err = s.absolute(); err != nil {
		return s, nil, err
	}
	if err := s.validateRun(); err != nil {
		return s, nil, err
	}
	key := fmt.Sprint(s.Data, s.OnlySilo, s.Pipeline.Enrich, s.Pipeline.Rules, s.Pipeline.Sigma.Each)
	if _, done := checked[key]; !done {
		corpus, err := s.Data.Load()
		if err != nil {
			return s, nil, err
		}
		plan, err := s.plan(corpus)
		if err != nil {
			return s, nil, err
		}
		checked[key] = corpus.extent(plan)
	}
	return s, checked[key].silos, checked[key].fits(s.Pipeline)
}

// digest identifies a run by its settings and the contents of its files.
func (s Settings) digest() (string, error) {
	files, err := s.digests()
	if err != nil {
		return "", err
	}
	return store.Digest([]any{s, files})
}
