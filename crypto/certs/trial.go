package certs

import (
	"crypto/ed25519"
	"path/filepath"
	"slices"
	"time"

	"github.com/fedpriv/fedpriv/internal/input"
)

const trialLifetime = 30 * 24 * time.Hour

// Trial returns throwaway credentials, good for 30 days, for a server and for
// each silo. Nothing is written, and the CA's key is dropped.
func Trial(serverName string, silos []string) (server *Credentials, each []*Credentials, err error) {
	parties, err := trialParties(serverName, silos)
	if err != nil {
		return nil, nil, err
	}
	a, err := newAuthority(2 * trialLifetime)
	if err != nil {
		return nil, nil, err
	}
	all := make([]*Credentials, len(parties))
	for i, id := range parties {
		if all[i], err = a.enrol(id, trialLifetime); err != nil {
			return nil, nil, err
		}
	}
	return all[0], all[1:], nil
}

// WriteTrial writes ready folders, good for 30 days: dir/server, dir/silos/NAME
// for each silo, and their CA in dir/ca. Whoever runs it sees every key, so it
// is for trying things out, not for parties that distrust each other.
func WriteTrial(dir, serverName string, silos []string) error {
	parties, err := trialParties(serverName, silos)
	if err != nil {
		return err
	}
	caDir := filepath.Join(dir, "ca")
	if err := Init(caDir, 2*trialLifetime); err != nil {
		return err
	}
	for _, id := range parties {
		folder := filepath.Join(dir, "server")
		if id.Role == Silo {
			folder = filepath.Join(dir, "silos", id.Name)
		}
		if err := Request(folder); err != nil {
			return err
		}
		if err := Sign(caDir, filepath.Join(folder, requestFile), folder, id, trialLifetime); err != nil {
			return err
		}
	}
	return nil
}

// trialParties returns the server's identity and then the silos'.
func trialParties(serverName string, silos []string) ([]Identity, error) {
	parties := []Identity{{Server, serverName}}
	for _, name := range silos {
		parties = append(parties, Identity{Silo, name})
	}
	for i, id := range parties {
		if err := id.Validate(); err != nil {
			return nil, err
		}
		if slices.Contains(parties[:i], id) {
			return nil, input.Errorf("%s is listed twice; give each silo its own name", id)
		}
	}
	return parties, nil
}

// enrol makes a party's key and certifies it.
func (a *authority) enrol(id Identity, lifetime time.Duration) (*Credentials, error) {
	public, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	cert, err := a.issue(id, public, lifetime)
	if err != nil {
		return nil, err
	}
	return &Credentials{a.trust, id, cert, key}, nil
}
