package study

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/report"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/qa"
)

// Findings are the runs behind a report.
type Findings struct {
	// Report is the path of the page; empty if other shards have still to finish.
	Report string `json:"report"`
	Cells  []Cell `json:"cells"`
	// Missing names the cells of a sweep that have still to be trained or attacked.
	Missing []string     `json:"missing"`
	Limits  score.Limits `json:"limits"`
	report.Choice

	study   report.Study
	devSets []string
}

// A Cell is one run among others.
type Cell struct {
	Settings map[string]any `json:"settings"`
	Run      string         `json:"run"`
	Dev      qa.Metrics     `json:"dev"`
	Test     qa.Metrics     `json:"test"`
	Privacy  fed.Privacy    `json:"privacy"`
	Attacks  []score.Result `json:"attacks"`
}

// Report writes one report on all the runs and sweeps in dirs into the folder
// out. It names the best setting within the limits, if there are any.
func Report(dirs []string, out string, limits score.Limits) (*Findings, error) {
	if err := limits.Validate(); err != nil {
		return nil, err
	}
	f := newFindings(limits)
	for _, dir := range dirs {
		var err error
		if exists(filepath.Join(dir, sweepFile)) {
			err = f.addSweep(dir)
		} else {
			_, err = f.addRun(dir, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(f.Cells) == 0 && len(f.Missing) > 0 {
		return nil, input.Errorf("none of the %d cells has finished, so there is nothing to report yet", len(f.Missing))
	}
	return f, f.write(out)
}

func newFindings(limits score.Limits) *Findings {
	return &Findings{Cells: []Cell{}, Missing: []string{}, Limits: limits, study: report.Study{Limits: describeLimits(limits)}}
}

func (f *Findings) write(out string) (err error) {
	if len(f.Missing) > 0 {
		f.study.Reservations = append(f.study.Reservations, fmt.Sprintf("This may change, since not every cell has finished (%d to go).", len(f.Missing)))
	}
	if len(f.devSets) > 1 {
		f.study.Reservations = append(f.study.Reservations, "The settings differ in their dev questions, so their dev figures may not compare.")
	}
	if f.Choice, err = report.Choose(f.study); err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	f.Report = filepath.Join(out, "report.html")
	return report.Write(out, f.study)
}

// Print writes the report's main tables for a terminal.
func (f *Findings) Print(w io.Writer) error { return report.Summary(w, f.study) }

func (f *Findings) addSweep(dir string) error {
	var record sweepRecord
	if err := store.ReadJSON(filepath.Join(dir, sweepFile), sweepFormat, &record); err != nil {
		return err
	}
	folder := func(i int) string { return filepath.Join(dir, cellsFolder, record.Cells[i]) }
	// One look at each, since shards may be finishing cells meanwhile.
	trained := make([]bool, len(record.Cells))
	for i := range trained {
		trained[i] = exists(folder(i))
	}
	for i, name := range record.Cells {
		if !trained[i] {
			f.Missing = append(f.Missing, folder(i))
			f.note(fmt.Sprintf("The sweep's cell %s has not finished, and is left out.", name))
			continue
		}
		attacks, err := f.addRun(folder(i), record.untrainedSeeds(i, trained))
		if err != nil {
			return err
		}
		if record.Attacks && !attacks.Complete() {
			f.Missing = append(f.Missing, folder(i))
			f.note(fmt.Sprintf("The sweep's cell %s has not finished its attacks.", name))
		}
	}
	return nil
}

// untrainedSeeds names the cells that differ from the given one only in their seed, and are not trained.
func (r sweepRecord) untrainedSeeds(cell int, trained []bool) (names []string) {
	for _, replicates := range r.Replicates {
		if !slices.Contains(replicates, cell) {
			continue
		}
		for i, name := range r.Cells { // not replicates, which a damaged file could put out of range
			if !trained[i] && slices.Contains(replicates, i) {
				names = append(names, name)
			}
		}
	}
	return names
}

// addRun returns the run's attacks. While other seeds of its setting are awaited, it is not within any limit.
func (f *Findings) addRun(dir string, awaited []string) (*Attacks, error) {
	run, err := OpenRun(dir)
	if err != nil {
		return nil, err
	}
	attacks, err := run.StoredAttacks()
	if err != nil {
		return nil, err
	}
	run.Settings.Secrets = "" // a path within the run, which tells no two runs' settings apart
	result := run.Result
	cell := Cell{Run: dir, Dev: result.Dev, Test: result.Test, Privacy: result.Privacy, Attacks: append([]score.Result{}, attacks.Results...)}
	text, err := yaml.Marshal(run.Settings)
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(text, &cell.Settings); err != nil {
		return nil, err
	}
	shown := reportCell(run, attacks)
	if len(f.study.Limits) > 0 {
		shown.Breaches = breaches(f.Limits, run, attacks, awaited)
	}
	f.Cells, f.study.Cells = append(f.Cells, cell), append(f.study.Cells, shown)
	f.devSets = with(f.devSets, run.Settings.Data.devSet())
	f.noteRun(run)
	return attacks, nil
}

// devSet is the same for data that have the same dev questions.
func (d Data) devSet() string {
	if d.Dev != "" {
		return d.Dev
	}
	return fmt.Sprintln(d.Train, d.Test, d.Holdout, d.SplitSeed)
}

func (f *Findings) noteRun(run *Run) {
	if run.Result.Privacy.Epsilon != nil {
		f.study.Assumptions = run.Result.Privacy.Assumptions
	}
	f.study.Synthetic = f.study.Synthetic || run.Result.Synthetic
	f.note(fmt.Sprintf("Trained on %d questions of %s.", run.Result.TrainQuestions, filepath.Base(run.Settings.Data.Train)))
	if run.Settings.Pipeline.PerturbAt == "eval" {
		f.note("With perturb-at eval, noise is added only for scoring. The server had the clean rows, so leakage does not fall with σ.")
	}
	if n := len(run.Result.Unanswerable); n > 0 {
		f.note(fmt.Sprintf("The graph lacks the topic or every answer of %d questions. Those in the test set score 0.", n))
	}
}

func (f *Findings) note(text string) {
	if !slices.Contains(f.study.Notes, text) {
		f.study.Notes = append(f.study.Notes, text)
	}
}
