package study

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// What a run's folder holds.
const (
	configFile   = "config.yaml"
	resultFile   = "metrics.json"
	ranksName    = "ranks.json"
	attacksFile  = "attacks.json"
	serverFolder = "server"
	silosFolder  = "silos"
)

// RunsFolder is where output goes, and runs are looked for, unless the user says otherwise.
const RunsFolder = "runs"

// A Run is a finished run, read from its folder.
type Run struct {
	Dir      string
	Settings Settings
	Result   *Result
}

// OpenRun reads a run's settings and figures, and refuses any that have changed.
// The parties' folders may be absent; each is verified when its View is opened.
func OpenRun(dir string) (*Run, error) {
	if exists(filepath.Join(dir, sweepFile)) {
		return nil, input.Errorf("%s is a sweep; pick one of its runs, under %s, with --run", dir, filepath.Join(dir, cellsFolder))
	}
	if !exists(filepath.Join(dir, resultFile)) {
		return nil, input.Errorf("%s is not a finished run, as it has no %s; make one with `fedpriv train`", dir, resultFile)
	}
	if err := store.Verify(dir); err != nil {
		return nil, err
	}
	run, ranks := &Run{Dir: dir, Result: new(Result)}, new(ranksFile)
	if err := store.ReadJSON(filepath.Join(dir, resultFile), resultFormat, run.Result); err != nil {
		return nil, err
	}
	if err := store.ReadJSON(filepath.Join(dir, ranksName), resultFormat, ranks); err != nil {
		return nil, err
	}
	run.Result.Run, run.Result.Ranks = dir, ranks.Test
	choices, err := ReadConfig(filepath.Join(dir, configFile))
	if err != nil {
		return nil, err
	}
	run.Settings, err = choices.One()
	return run, err
}

// NewestRun returns the folder of the run under RunsFolder that finished last.
// It never picks a cell of a sweep, and it clears away what killed runs left there.
func NewestRun() (string, error) {
	store.RemoveAbandoned(RunsFolder)
	entries, _ := os.ReadDir(RunsFolder) // no folder means no run, which is reported below
	var newest string
	var finished time.Time
	for _, entry := range entries {
		for _, dir := range []string{filepath.Join(RunsFolder, entry.Name()), filepath.Join(RunsFolder, entry.Name(), demoRunFolder)} {
			info, err := os.Stat(filepath.Join(dir, resultFile))
			if unfinished := entry.Name()[0] == '.'; err == nil && !unfinished && info.ModTime().After(finished) {
				newest, finished = dir, info.ModTime()
			}
		}
	}
	if newest == "" {
		return "", input.Errorf("there is no run under ./%s; make one with `fedpriv train`, or name one (a sweep's cell too) with --run", RunsFolder)
	}
	return newest, nil
}

// NewFolder returns an unused path under RunsFolder, named for a command and the time.
func NewFolder(command string) string {
	base := filepath.Join(RunsFolder, command+time.Now().Format("-20060102-150405"))
	dir := base
	for n := 2; exists(dir); n++ {
		dir = base + "-" + strconv.Itoa(n)
	}
	return dir
}
