package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/parallel"
)

const (
	sealName   = "checksums.json"
	sealFormat = 1
)

type seal struct {
	Format int               `json:"format"`
	SHA256 map[string]string `json:"sha256"`
}

// Seal records the SHA-256 of every file under dir, for Verify. Of a folder
// within that is sealed already, it records only the seal.
func Seal(dir string) error {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch inner := path.Join(name, sealName); {
		case err != nil || name == "." || name == sealName:
		case !entry.IsDir():
			names = append(names, name)
		case !missing(filepath.Join(dir, inner)):
			names = append(names, inner)
			return fs.SkipDir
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
//
// Files may be added. A sealed folder within may be taken away whole, but not
// swapped for another; its files are for whoever opens it to verify.
func Verify(dir string) error {
	if missing(filepath.Join(dir, sealName)) {
		return input.Errorf("%s is incomplete, as it has no %s; copy it again or repeat the run", dir, sealName)
	}
	var sealed seal
	if err := ReadJSON(filepath.Join(dir, sealName), sealFormat, &sealed); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(sealed.SHA256))
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) }) {
		return input.Errorf("%s is damaged; copy it again or repeat the run", filepath.Join(dir, sealName))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return path.Base(name) == sealName && missing(filepath.Join(dir, path.Dir(name)))
	})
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

// Identity returns a digest of all that a folder held when it was sealed.
func Identity(dir string) (string, error) { return DigestFile(filepath.Join(dir, sealName)) }

func missing(name string) bool {
	_, err := os.Stat(name)
	return errors.Is(err, fs.ErrNotExist)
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
