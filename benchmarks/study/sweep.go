package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// What a sweep's folder holds, besides the report.
const (
	sweepFile     = "sweep.json"
	cellsFolder   = "cells"
	stagesFolder  = "stages"  // what the cells share; removed when all are done
	secretsFolder = "secrets" // of an unseeded sweep, so that its cells share embeddings
)

// A sweepPlan is written first, so that an interrupted sweep can be recognised and resumed.
type sweepPlan struct {
	Format int `json:"format"`
	// Digest covers every cell's settings and input files.
	Digest string   `json:"digest"`
	Cells  []string `json:"cells"`
}

const sweepFormat = 1

// Sweep trains every combination of the choices, attacks each run if asked to,
// and writes the report, all under out. Given the folder of the same sweep, it
// does only what is left.
func (l Lab) Sweep(ctx context.Context, choices Choices, out string, attack bool) (*Findings, error) {
	cells, plan, err := planSweep(choices)
	if err != nil {
		return nil, err
	}
	if err := openSweep(out, plan); err != nil {
		return nil, err
	}
	l.Stages = filepath.Join(out, stagesFolder)
	for i, settings := range cells {
		if settings.Seed == nil && settings.Secrets == "" {
			settings.Secrets = filepath.Join(out, secretsFolder)
			if err := os.MkdirAll(settings.Secrets, 0o700); err != nil {
				return nil, err
			}
		}
		cell := Lab{l.Progress.Within(fmt.Sprintf("[%d/%d] ", i+1, len(cells))), l.Stages}
		if err := cell.complete(ctx, settings, filepath.Join(out, cellsFolder, plan.Cells[i]), attack); err != nil {
			return nil, fmt.Errorf("cell %s: %w", plan.Cells[i], err)
		}
	}
	if err := os.RemoveAll(l.Stages); err != nil {
		return nil, err
	}
	return Report([]string{out}, out)
}

// complete does whatever a cell still lacks.
func (l Lab) complete(ctx context.Context, s Settings, dir string, attack bool) error {
	if !exists(dir) {
		if _, err := l.Train(ctx, s, dir); err != nil {
			return err
		}
	}
	if !attack || s.Pipeline.Fusion == "secure" || exists(filepath.Join(dir, attacksFile)) {
		return nil
	}
	run, err := OpenRun(dir)
	if err == nil {
		_, err = l.Attack(ctx, run, AttackOptions{Retrain: true})
	}
	return err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.=_-]+`)

// planSweep resolves and checks every cell, so that no mistake surfaces hours in.
func planSweep(choices Choices) (cells []Settings, plan sweepPlan, err error) {
	grid, err := choices.cells()
	if err != nil {
		return nil, plan, err
	}
	plan.Format = sweepFormat
	var digests []string
	checked := map[string]bool{}
	for i, cell := range grid {
		s, err := cell.One()
		if err != nil {
			return nil, plan, err
		}
		if s, err = s.absolute(); err != nil {
			return nil, plan, err
		}
		if err := s.validateRun(); err != nil {
			return nil, plan, err
		}
		if err := s.checkData(checked); err != nil {
			return nil, plan, err
		}
		name := fmt.Sprintf("%02d", i+1)
		for _, setting := range choices.varied() {
			name += "_" + setting + "=" + unsafeInName.ReplaceAllString(filepath.Base(cell[setting][0]), "-")
		}
		digest, err := s.digest()
		if err != nil {
			return nil, plan, err
		}
		if twin := slices.Index(digests, digest); twin >= 0 {
			return nil, plan, input.Errorf("cells %s and %s are the same; give each value of %s once", plan.Cells[twin], name, strings.Join(choices.varied(), ", "))
		}
		cells, digests, plan.Cells = append(cells, s), append(digests, digest), append(plan.Cells, name[:min(len(name), 120)])
	}
	plan.Digest, err = store.Digest(digests)
	return cells, plan, err
}

// checkData reads the data, and holds it against what else names silos and
// relations, unless the same has been checked before.
func (s Settings) checkData(checked map[string]bool) error {
	key := fmt.Sprint(s.Data, s.OnlySilo, s.Pipeline.Enrich, s.Pipeline.Rules, s.Pipeline.Sigma.Each)
	if checked[key] {
		return nil
	}
	checked[key] = true
	corpus, err := s.Data.Load()
	if err == nil {
		_, err = s.plan(corpus)
	}
	return err
}

// digest identifies a run by its settings and the contents of its files.
func (s Settings) digest() (string, error) {
	files, err := s.digests()
	if err != nil {
		return "", err
	}
	return store.Digest([]any{s, files})
}

func openSweep(out string, plan sweepPlan) error {
	if !exists(filepath.Join(out, sweepFile)) {
		return store.Folder(out, func(dir string) error { return store.WriteJSON(filepath.Join(dir, sweepFile), plan) })
	}
	var begun sweepPlan
	if err := store.ReadJSON(filepath.Join(out, sweepFile), sweepFormat, &begun); err != nil {
		return err
	}
	if finished, _ := os.ReadDir(filepath.Join(out, cellsFolder)); len(finished) == 0 {
		// It failed on its first cell, and this is probably the corrected command.
		return store.WriteJSON(filepath.Join(out, sweepFile), plan)
	}
	if begun.Digest != plan.Digest {
		return input.Errorf("%s holds a sweep of other settings or data; choose another --out (`fedpriv report` can merge the two)", out)
	}
	return nil
}
