package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Folder makes the folder at path from what fill puts in a hidden one beside
// it. The path must not exist yet, or must be an empty folder.
//
// A lock beside the hidden folder is held for as long as that exists, so that
// [RemoveAbandoned] can tell it from one whose process was killed.
func Folder(path string, fill func(dir string) error) (err error) {
	if err := CheckFree(path); err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return input.Errorf("%w; choose another place for the output", err)
	}
	// An empty folder that cannot make way, such as a mount point, must not be found out after the work.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return input.Errorf("%w; name a new folder inside it", err)
	}
	RemoveAbandoned(filepath.Dir(path))
	lock, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+partialMark+"*"+lockSuffix)
	if err != nil {
		return input.Errorf("%w; choose another place for the output", err)
	}
	_ = Lock{lock}.Take() // Where there are no locks, nobody else can take it either.
	dir := strings.TrimSuffix(lock.Name(), lockSuffix)
	defer func() { err = errors.Join(err, discard(dir), lock.Close()) }()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if err := fill(dir); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w\nnothing was kept; free some space, or choose another place for %s", err, path)
	} else if err != nil {
		return err
	}
	if _, err := os.Stat(lock.Name()); err != nil {
		return fmt.Errorf("%s was removed while it was being written, so nothing was kept: %w", dir, err)
	}
	// Remove takes only an empty folder, so nothing that appeared meanwhile is lost.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(dir, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

const partialMark, lockSuffix = ".partial-", ".lock"

// RemoveAbandoned removes the hidden folders that killed processes left in
// parent, since they may hold private triples. It leaves those that it cannot
// lock or remove, such as another user's.
func RemoveAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() || name[0] != '.' || !strings.Contains(name, partialMark) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		lock, err := os.OpenFile(dir+lockSuffix, os.O_RDWR, 0)
		if err != nil {
			continue
		}
		if abandoned, _ := (Lock{lock}).Try(); abandoned {
			_ = discard(dir)
		}
		_ = lock.Close()
	}
}

// discard removes the lock last, so that a removal that is cut short is taken up again.
func discard(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.RemoveAll(dir + lockSuffix)
}

// CheckFree refuses a path at which there is anything but an empty folder.
func CheckFree(path string) error {
	if entries, err := os.ReadDir(path); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	return input.Errorf("%s already exists; choose another --out, or remove it", path)
}
