// Package store writes and reads what fedpriv keeps on disk. A file or folder
// appears whole or not at all, and every stored format carries a version.
package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fedpriv/fedpriv/internal/input"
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
			err = errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(file.Name()))
		}
	}()
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := errors.Join(fill(buffered), buffered.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	// Until the folder is synced, a power cut could bring back the old file: an unspent budget, say.
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// WriteJSON stores a value as indented JSON.
func WriteJSON(path string, value any) error {
	return Write(path, func(w io.Writer) error { return PrintJSON(w, value) })
}

// PrintJSON writes a value as WriteJSON stores it.
func PrintJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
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
	if found != known {
		return input.Errorf("%s has format %d, and this release reads format %d; upgrade fedpriv", path, found, known)
	}
	return nil
}

// WriteYAML stores a value as YAML.
func WriteYAML(path string, value any) error {
	return Write(path, func(w io.Writer) error { return yaml.NewEncoder(w).Encode(value) })
}

// ParseYAML decodes one document, in which an unknown key is an error.
func ParseYAML(text []byte, value any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(value); err != nil {
		if errors.Is(err, io.EOF) {
			return errors.New("it is empty")
		}
		return err
	}
	var next yaml.Node
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Tag != "!!null") {
		return errors.New("a line of --- starts a second document; remove that line")
	}
	return nil
}

// ReadYAML is ParseYAML on a file.
func ReadYAML(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return input.Errorf("%w", err)
	}
	if err := ParseYAML(text, value); err != nil {
		return input.Errorf("%s: %w", path, err)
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
