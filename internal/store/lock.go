package store

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A Lock lets processes take turns at what they share. It is let go when it is
// closed or its process ends, however that happens, so it is never stale.
type Lock struct{ file *os.File }

// OpenLock opens, and if need be makes, the file of a lock, without taking it.
// The file must not be removed while anyone could have it open.
func OpenLock(path string) (Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return Lock{}, err
	}
	// NFS wants a file open for reading to share its lock, and for writing to take it.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return Lock{file}, err
}

// Take waits until nobody else holds the lock, and takes it.
func (l Lock) Take() error { return l.flock(unix.LOCK_EX) }

// Share holds the lock along with any others who share it.
func (l Lock) Share() error { return l.flock(unix.LOCK_SH) }

// Try takes the lock if nobody else holds it. If it fails, a share of it may be lost.
func (l Lock) Try() (taken bool, err error) {
	if err = l.flock(unix.LOCK_EX | unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// Close lets the lock go.
func (l Lock) Close() error { return l.file.Close() }

func (l Lock) flock(how int) error {
	for {
		switch err := unix.Flock(int(l.file.Fd()), how); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return input.Errorf("locking %s: %w; use a file system that supports flock", l.file.Name(), err)
		}
	}
}
