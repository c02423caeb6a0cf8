package fed

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/internal/store"
)

type secretFile struct {
	Format int       `json:"format"`
	Secret dp.Secret `json:"secret"`
}

const (
	secretName   = "secret.json"
	secretFormat = 1
)

// SeededSecret returns a silo's secret in a simulation. Whoever knows or
// guesses the seed can regenerate the silo's noise.
func SeededSecret(seed uint64, silo string) dp.Secret {
	return dp.SecretFromSeed(seed).Derive("silo", silo)
}

// WriteSecret stores a secret in a silo's folder.
func WriteSecret(dir string, secret dp.Secret) error {
	return store.WriteJSON(filepath.Join(dir, secretName), secretFile{secretFormat, secret})
}

// KeptSecret returns the secret in a silo's folder. If there is none yet, it
// draws one from the operating system and stores it first.
func KeptSecret(dir string) (dp.Secret, error) {
	var file secretFile
	err := store.ReadJSON(filepath.Join(dir, secretName), secretFormat, &file)
	if errors.Is(err, fs.ErrNotExist) {
		file.Secret = dp.NewSecret()
		err = WriteSecret(dir, file.Secret)
	}
	return file.Secret, err
}
