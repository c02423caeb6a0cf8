// Package store writes and reads what fedpriv keeps on disk. A file or folder
// appears whole or not at all, and every stored format carries a version.
package store

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/printable"
	"github.com/fedpriv/fedpriv/matrix"
)

// Write makes an owner-only file, and its folder, from what fill writes.
func Write(path string, fill func(io.Writer) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(file.Name()) // It is gone already if only the last step failed.
			err = fmt.Errorf("writing %s: %w", path, err)
		}
	}()
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := cmp.Or(fill(buffered), buffered.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// syncFolder makes a rename last. Until then, a power cut could bring back the old file: an unspent budget, say.
func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// WriteJSON stores a value as indented JSON.
func WriteJSON(path string, value any) error {
	return Write(path, func(w io.Writer) error { return PrintJSON(w, value) })
}

// PrintJSON writes a value as WriteJSON stores it. It also escapes the characters
// that JSON allows as they are and a terminal may obey.
func PrintJSON(w io.Writer, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	safe := make([]byte, 0, len(text)+1)
	for _, r := range string(text) {
		if r == '\n' || printable.Is(r) {
			safe = utf8.AppendRune(safe, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	_, err = w.Write(append(safe, '\n'))
	return err
}

// ReadJSON reads an object whose "format" key must be the given version.
func ReadJSON(path string, format int, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return input.Errorf("%w", err)
	}
	var header struct{ Format int }
	if err = json.Unmarshal(text, &header); err == nil {
		if err := CheckFormat(path, header.Format, format); err != nil {
			return err
		}
		err = json.Unmarshal(text, value)
	}
	if err != nil {
		return input.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// CheckFormat refuses a version other than the one that this release reads.
func CheckFormat(path string, found, known int) error {
	switch {
	case found < 1:
		return input.Errorf("%s names no format, so it is damaged or is another program's; check that it is the right file", path)
	case found != known:
		return input.Errorf("%s has format %d, and this release reads format %d; upgrade fedpriv", path, found, known)
	}
	return nil
}

// WriteLines stores one string a line.
func WriteLines(path string, lines []string) error {
	return Write(path, func(w io.Writer) error {
		for _, line := range lines {
			if _, err := io.WriteString(w, line+"\n"); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReadLines reads what WriteLines stored.
func ReadLines(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	lines := strings.Split(string(text), "\n")
	return lines[:len(lines)-1], nil
}

// Tensors are matrices by name.
type Tensors = map[string]matrix.Matrix

// WriteTensors stores matrices as safetensors.
func WriteTensors(path string, tensors Tensors) error {
	return Write(path, func(w io.Writer) error { return matrix.Write(w, tensors) })
}
