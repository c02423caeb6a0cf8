package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

// Folder makes the folder at path from what fill puts in a hidden one beside
// it. The path must not exist yet, or must be an empty folder.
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
	dir, err := os.MkdirTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return input.Errorf("%w; choose another place for the output", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := fill(dir); err != nil {
		return err
	}
	// Remove takes only an empty folder, so nothing that appeared meanwhile is lost.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(dir, path)
}

// CheckFree refuses a path at which there is anything but an empty folder.
func CheckFree(path string) error {
	if entries, err := os.ReadDir(path); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	return input.Errorf("%s already exists; choose another --out, or remove it", path)
}

const (
	sealName   = "checksums.json"
	sealFormat = 1
)

type seal struct {
	Format int               `json:"format"`
	SHA256 map[string]string `json:"sha256"`
}

// Seal records the SHA-256 of every file under dir, for Verify.
func Seal(dir string) error {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != sealName {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	sums, err := digestFiles(dir, names)
	if err != nil {
		return err
	}
	return WriteJSON(filepath.Join(dir, sealName), seal{sealFormat, sums})
}

// Verify detects a file of a sealed folder that is missing, cut short or
// altered. It guards against accidents: anyone can seal a folder again.
func Verify(dir string) error {
	var sealed seal
	if err := ReadJSON(filepath.Join(dir, sealName), sealFormat, &sealed); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(sealed.SHA256))
	sums, err := digestFiles(dir, names)
	if err != nil {
		return input.Errorf("%s is incomplete: %w; copy it again or repeat the run", dir, err)
	}
	for _, name := range names {
		if sums[name] != sealed.SHA256[name] {
			return input.Errorf("%s has changed since it was written; copy it again or repeat the run", filepath.Join(dir, name))
		}
	}
	return nil
}

func digestFiles(dir string, names []string) (map[string]string, error) {
	digests, errs := make([]string, len(names)), make([]error, len(names))
	parallel.For(len(names), func(i int) { digests[i], errs[i] = DigestFile(filepath.Join(dir, names[i])) })
	sums := map[string]string{}
	for i, name := range names {
		sums[name] = digests[i]
	}
	return sums, errors.Join(errs...)
}

// DigestFile returns the SHA-256 of a file, in hex.
func DigestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}
