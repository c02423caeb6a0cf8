package study

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
)

// A workplace is one process's hold on a sweep's folder, which others may be using.
//
// Processes come and go one at a time, through the door, and share the lock
// "present" in between. So whoever holds the door and can take that lock is
// alone, and stays so. Only such a one deletes anything that others could need.
type workplace struct {
	dir     string
	present store.Lock
}

// enter starts a sweep in the folder dir, or joins the same sweep there.
func enter(ctx context.Context, dir string, sweep *plannedSweep) (*workplace, error) {
	// The locks come first in a new folder, so one that another shard has just begun is known by them.
	if err := store.CheckFree(dir); err != nil && !exists(filepath.Join(dir, locksFolder)) && !exists(filepath.Join(dir, sweepFile)) {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o777); err != nil {
		return nil, input.Errorf("%w; choose another place for the output", err)
	}
	present, err := store.OpenLock(filepath.Join(dir, locksFolder, "present"))
	if err != nil {
		return nil, input.Errorf("%w; choose another place for the output", err)
	}
	w := &workplace{dir, present}
	err = w.atDoor(ctx, func(alone bool) error {
		if err := w.agree(sweep.record, alone); err != nil {
			return err
		}
		return errors.Join(drawSecrets(sweep.secrets), present.Share())
	})
	if err != nil {
		return nil, errors.Join(err, present.Close())
	}
	return w, nil
}

// leave does last while nobody else comes or goes, and gives up the hold.
func (w *workplace) leave(last func(alone bool) error) error {
	return w.atDoor(context.Background(), func(alone bool) error {
		// The hold ends before the door opens, or of two who leave together neither would be alone.
		return errors.Join(last(alone), w.present.Close())
	})
}

// atDoor runs do while it holds the door. If it is alone, it first clears away what killed processes left.
func (w *workplace) atDoor(ctx context.Context, do func(alone bool) error) error {
	return holding(ctx, filepath.Join(w.dir, locksFolder, "door"), func() error {
		alone, err := w.present.Try()
		if err == nil && alone {
			err = removePartial(w.dir, filepath.Join(w.dir, cellsFolder), filepath.Join(w.dir, secretsFolder))
		}
		if err != nil {
			return err
		}
		return do(alone)
	})
}

// atCell runs do on a cell's folder while no other process works on that cell.
func (w *workplace) atCell(ctx context.Context, name string, do func(dir string) error) error {
	return holding(ctx, filepath.Join(w.dir, stagesFolder, cellsFolder, name+".lock"), func() error {
		dir := filepath.Join(w.dir, cellsFolder, name)
		if err := removePartial(dir); err != nil {
			return err
		}
		return do(dir)
	})
}

// agree records the sweep, unless the folder belongs to another.
func (w *workplace) agree(record sweepRecord, alone bool) error {
	path := filepath.Join(w.dir, sweepFile)
	var begun sweepRecord
	switch err := store.ReadJSON(path, sweepFormat, &begun); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case begun.Digest == record.Digest:
		record.Attacks = record.Attacks || begun.Attacks
	case alone && store.CheckFree(filepath.Join(w.dir, cellsFolder)) == nil:
		// It failed on its first cell, and this is probably the corrected command.
	default:
		return input.Errorf("%s holds a sweep of other settings or data, or of the same files under other paths; "+
			"choose another --out (`fedpriv report` can merge the two)", w.dir)
	}
	return store.WriteJSON(path, record)
}

// drawSecrets puts a secret in each of the folders that has none, before any cell can ask for it.
func drawSecrets(dirs []string) error {
	for _, dir := range dirs {
		if store.CheckFree(dir) != nil {
			continue
		}
		// A folder is never replaced, so a secret could not change even if the locks failed.
		if err := store.Folder(dir, new(fed.Silo).LoadSecret); err != nil {
			return err
		}
	}
	return nil
}

// holding runs do under the lock at path.
func holding(ctx context.Context, path string, do func() error) (err error) {
	lock, err := store.OpenLock(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	for {
		if taken, err := lock.Try(); err != nil {
			return err
		} else if taken {
			return do()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// removePartial removes the hidden files and folders in dirs that package store had not finished.
func removePartial(dirs ...string) error {
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if name := entry.Name(); name[0] == '.' && strings.Contains(name, ".partial-") {
				if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
