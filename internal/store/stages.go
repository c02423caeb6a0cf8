package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/matrix"
)

// Stages is a folder that keeps the results of costly stages, each under the
// digest of its inputs. The empty string keeps nothing.
type Stages string

const stageFormat = 1

type stageNote[T any] struct {
	Format int `json:"format"`
	Note   T   `json:"note"`
}

// Stage returns the matrices and the note that compute gives for these inputs,
// and calls it only if they are not kept yet. If another process is computing
// them, it waits, so that all who share the folder get the same result.
func (stages Stages) Stage[T any](kind string, inputs any, compute func() (Tensors, T, error)) (tensors Tensors, note T, err error) {
	if stages == "" {
		return compute()
	}
	key, err := Digest(inputs)
	if err != nil {
		return nil, note, err
	}
	base := filepath.Join(string(stages), kind, key)
	lock, err := OpenLock(base + ".lock")
	if err != nil {
		return nil, note, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := lock.Take(); err != nil {
		return nil, note, err
	}
	kept := stageNote[T]{Format: stageFormat}
	// The note is written last, so it vouches for the matrices.
	if _, err := os.Stat(base + ".json"); !errors.Is(err, fs.ErrNotExist) {
		if err := ReadJSON(base+".json", stageFormat, &kept); err != nil {
			return nil, note, err
		}
		tensors, err = matrix.ReadFile(base + ".safetensors")
		return tensors, kept.Note, err
	}
	if tensors, kept.Note, err = compute(); err != nil {
		return nil, note, err
	}
	if err := WriteTensors(base+".safetensors", tensors); err != nil {
		return nil, note, err
	}
	return tensors, kept.Note, WriteJSON(base+".json", kept)
}

// Digest returns the SHA-256, in hex, of a value's JSON.
func Digest(value any) (string, error) {
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(value)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// DigestMatrix returns the SHA-256, in hex, of a matrix as safetensors.
func DigestMatrix(m matrix.Matrix) (string, error) {
	hash := sha256.New()
	err := matrix.Write(hash, Tensors{"": m})
	return hex.EncodeToString(hash.Sum(nil)), err
}
