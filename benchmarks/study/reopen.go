package study

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/qa"
)

// This file is what it takes to put new questions to a finished run.

// ServerFolder returns where a run keeps the server's View.
func ServerFolder(run string) string { return filepath.Join(run, serverFolder) }

// SiloFolder returns where a run on one machine keeps a silo's View.
func SiloFolder(run, silo string) string { return filepath.Join(run, silosFolder, silo) }

// SweepCells returns the folders of a sweep's cells, finished or not; none if dir is not a sweep.
func SweepCells(dir string) (cells []string, err error) {
	if !exists(filepath.Join(dir, sweepFile)) {
		return nil, nil
	}
	var plan sweepRecord
	err = store.ReadJSON(filepath.Join(dir, sweepFile), sweepFormat, &plan)
	for _, name := range plan.Cells {
		cells = append(cells, filepath.Join(dir, cellsFolder, name))
	}
	return cells, err
}

// Questions reads the run's questions again, and refuses files that have changed since.
func (r *Run) Questions() (train, dev, test []qa.Question, err error) {
	files := r.Settings.Data.questionFiles()
	for _, set := range slices.Sorted(maps.Keys(files)) {
		// A file that cannot be read is for the reader to report.
		if digest, err := store.DigestFile(files[set]); err == nil && digest != r.Result.QuestionsSHA256[set] {
			return nil, nil, nil, input.Errorf("%s has changed since the run", files[set])
		}
	}
	return r.Settings.Data.readQuestions()
}

// questionFiles returns the file of each set that is not carved from another.
func (d Data) questionFiles() map[string]string {
	files := map[string]string{"train": d.Train, "dev": d.Dev, "test": d.Test}
	maps.DeleteFunc(files, func(_, file string) bool { return file == "" })
	return files
}

func (d Data) questionDigests() (digests map[string]string, err error) {
	digests = d.questionFiles()
	for set, file := range digests {
		if digests[set], err = store.DigestFile(file); err != nil {
			return nil, err
		}
	}
	return digests, nil
}
