package study

import (
	"io/fs"
	"os"
	"path/filepath"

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
	data := r.Settings.Data
	hashed, err := r.inputDigests()
	if err != nil {
		return nil, nil, nil, err
	}
	for _, file := range []string{data.Train, data.Dev, data.Test} {
		if was, known := hashed[file]; known {
			if is, err := store.DigestFile(file); err == nil && is != was {
				return nil, nil, nil, input.Errorf("%s has changed since the run", file)
			}
		}
	}
	if train, dev, test, err = data.readQuestions(); err != nil {
		return nil, nil, nil, err
	}
	// The server keeps no hashes, but its floor is a function of the wordings and answers.
	if len(test) != len(r.Result.Ranks) || hashed == nil && qa.Summarize(qa.Floor(train, test)) != r.Result.Floor {
		return nil, nil, nil, input.Errorf("the question files that %s names have changed since the run", filepath.Join(r.Dir, configFile))
	}
	return train, dev, test, nil
}

// inputDigests returns the hash of each file that the run read, which every
// silo's folder holds; nil if there is no such folder.
func (r *Run) inputDigests() (map[string]string, error) {
	found, err := fs.Glob(os.DirFS(r.Dir), silosFolder+"/*/inputs.json")
	if len(found) == 0 {
		return nil, err
	}
	var inputs struct{ SHA256 map[string]string }
	err = store.ReadJSON(filepath.Join(r.Dir, found[0]), 1, &inputs)
	return inputs.SHA256, err
}
