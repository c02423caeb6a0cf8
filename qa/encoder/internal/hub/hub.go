// Package hub fetches a model's files from the Hugging Face hub into the cache
// that Python's huggingface_hub uses, so that each finds the other's downloads.
//
// Start with [Fetch]. A model's folder in the cache holds
//
//	blobs/HASH               a file's content
//	snapshots/COMMIT/FILE    a link to the blob
//	refs/main                the commit that was fetched last
package hub

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/fedpriv/fedpriv/internal/input"
)

const mainBranch = "main"

var (
	namePattern   = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// IsName reports whether name could be a model's: NAME or OWNER/NAME.
func IsName(name string) bool {
	return namePattern.MatchString(name) && !strings.Contains(name, "--") && !strings.Contains(name, "..")
}

// Fetch returns a folder that holds the files, all from one commit of the
// model, whose name must pass [IsName]. If the cache has them all, the hub is
// not asked. Unless it is nil, progress is told of the bytes that arrive; its
// total is 0 if the hub gives none.
func Fetch(ctx context.Context, model string, files []string, progress func(file string, done, total int64)) (string, error) {
	s, err := readSettings()
	if err != nil {
		return "", err
	}
	cache := cache(filepath.Join(s.cache, "models--"+strings.ReplaceAll(model, "/", "--")))
	if folder, ok := cache.lookUp(files); ok {
		return folder, nil
	}
	if s.offline {
		return "", input.Errorf("HF_HUB_OFFLINE is set, and %s lacks one of %s; unset it to download them, %s",
			cache, strings.Join(files, ", "), alternatives)
	}
	commit := mainBranch
	for _, file := range files {
		// Asking by commit after the first answer keeps a push from mixing versions.
		d := download{settings: s, model: model, file: file, progress: progress}
		if commit, err = d.run(ctx, commit, cache); err != nil {
			return "", err
		}
	}
	return cache.snapshot(commit), cache.setMain(commit)
}

// alternatives ends every message about a model that cannot be had.
const alternatives = "or give --encoder a folder that holds the model, or use --encoder ngram, which needs no download"

// A cache is one model's folder.
type cache string

func (c cache) path(parts ...string) string   { return filepath.Join(string(c), filepath.Join(parts...)) }
func (c cache) snapshot(commit string) string { return c.path("snapshots", commit) }

func (c cache) lookUp(files []string) (folder string, ok bool) {
	commit, err := os.ReadFile(c.path("refs", mainBranch))
	if err != nil || !commitPattern.Match(commit) {
		return "", false
	}
	folder = c.snapshot(string(commit))
	return folder, !slices.ContainsFunc(files, func(file string) bool {
		_, err := os.Stat(filepath.Join(folder, file))
		return err != nil
	})
}

// prepare makes the folders that a commit's files go into.
func (c cache) prepare(commit string) error {
	for _, folder := range []string{c.path("blobs"), c.path("refs"), c.snapshot(commit)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return unwritable(err)
		}
	}
	return nil
}

func (c cache) link(commit, file, hash string) error {
	return unwritable(renameio.Symlink(filepath.Join("..", "..", "blobs", hash), filepath.Join(c.snapshot(commit), file)))
}

func (c cache) setMain(commit string) error {
	return unwritable(renameio.WriteFile(c.path("refs", mainBranch), []byte(commit), 0o666))
}

// unwritable explains a failure to write to the cache, if there was one.
func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to the model cache: %w; set HF_HOME to a writable folder with room", err)
}
