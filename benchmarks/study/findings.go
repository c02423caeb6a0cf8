package study

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/report"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/qa"
)

// Findings are the runs behind a report.
type Findings struct {
	// Report is the path of the page.
	Report string `json:"report"`
	Cells  []Cell `json:"cells"`
	// Missing names the cells of a sweep that have not finished.
	Missing []string `json:"missing"`

	study report.Study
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

// Report writes one report on all the runs and sweeps in dirs into the folder out.
func Report(dirs []string, out string) (*Findings, error) {
	f := &Findings{Report: filepath.Join(out, "report.html"), Missing: []string{}}
	f.study.Title = "Accuracy and leakage"
	for _, dir := range dirs {
		if err := f.addFolder(dir); err != nil {
			return nil, err
		}
	}
	for _, cell := range f.Missing {
		f.note(fmt.Sprintf("The sweep's cell %s has not finished, and is left out.", filepath.Base(cell)))
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	return f, report.Write(out, f.study)
}

// Print writes the report's main table for a terminal.
func (f *Findings) Print(w io.Writer) error { return report.Summary(w, f.study) }

func (f *Findings) addFolder(dir string) error {
	if !exists(filepath.Join(dir, sweepFile)) {
		return f.addRun(dir)
	}
	var plan sweepPlan
	if err := store.ReadJSON(filepath.Join(dir, sweepFile), sweepFormat, &plan); err != nil {
		return err
	}
	for _, name := range plan.Cells {
		cell := filepath.Join(dir, cellsFolder, name)
		if !exists(cell) {
			f.Missing = append(f.Missing, cell)
		} else if err := f.addRun(cell); err != nil {
			return err
		}
	}
	return nil
}

func (f *Findings) addRun(dir string) error {
	run, err := OpenRun(dir)
	if err != nil {
		return err
	}
	stored, err := run.StoredAttacks()
	if err != nil {
		return err
	}
	attacks := stored.Results
	run.Settings.Secrets = "" // a path within the run, which tells no two runs' settings apart
	cell := Cell{Run: dir, Dev: run.Result.Dev, Test: run.Result.Test, Privacy: run.Result.Privacy, Attacks: append([]score.Result{}, attacks...)}
	text, err := yaml.Marshal(run.Settings)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(text, &cell.Settings); err != nil {
		return err
	}
	f.Cells, f.study.Cells = append(f.Cells, cell), append(f.study.Cells, reportCell(run, attacks))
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
	return nil
}

func (f *Findings) note(text string) {
	if !slices.Contains(f.study.Notes, text) {
		f.study.Notes = append(f.study.Notes, text)
	}
}

func reportCell(run *Run, attacks []score.Result) report.Cell {
	r := run.Result
	cell := report.Cell{
		Run: run.Dir, Dev: report.Accuracy(r.Dev), Test: report.Accuracy(r.Test),
		Ranks: r.Ranks, Floor: r.Floor.MRR, EdgesExposed: math.NaN(),
	}
	if r.Candidates.Exposed != nil {
		cell.EdgesExposed = *r.Candidates.Exposed
	}
	if r.Privacy.Epsilon != nil {
		cell.Guarantee = &report.Guarantee{Epsilon: *r.Privacy.Epsilon, Delta: *r.Privacy.Delta}
	}
	for _, field := range Fields(&run.Settings) {
		if field.Name == "seed" {
			cell.Seed = field.String()
		} else {
			cell.Settings = append(cell.Settings, report.Setting{Name: field.Name, Value: field.String()})
		}
	}
	for _, a := range attacks {
		cell.Attacks = append(cell.Attacks, report.Attack{
			Attack: a.Attack, Silo: a.Silo, Knowledge: a.Knowledge, Control: a.ControlKind,
			AUC: a.AUC, TPR1: a.TPR1, TPR01: a.TPR01, Precision: a.Precision, Recall: a.Recall, Chance: a.Chance, ROC: a.ROC,
		})
	}
	return cell
}
