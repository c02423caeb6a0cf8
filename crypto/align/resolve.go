package align

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/cryptobyte"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/internal/input"
)

const (
	maxNameBytes = 4096
	// batchResolves is the most names that surely fit in a reply, with their lengths.
	batchResolves = rounds.MaxMessage / (2 + maxNameBytes)
)

// Resolve returns the name behind each pseudonym, or "" where no silo holds it.
// Every distinct pseudonym of a call is shown to every silo, and counts against
// its limit. The names are the silos' word: a [Lookup] would check them.
func Resolve(p Params, exchange rounds.Exchange, pseudonyms []string) ([]string, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	raw := make(map[string][]byte, len(pseudonyms))
	for _, pseudonym := range pseudonyms {
		decoded, err := hex.DecodeString(pseudonym)
		if err != nil || len(decoded) != pseudonymBytes {
			return nil, input.Errorf("%q is not a pseudonym, which has %d hex digits", pseudonym, 2*pseudonymBytes)
		}
		raw[pseudonym] = decoded
	}
	return translate(pseudonyms, batchResolves, func(batch []string) ([]string, error) {
		request := []byte{resolveRequest}
		for _, pseudonym := range batch {
			request = append(request, raw[pseudonym]...)
		}
		replies, err := exchange.Broadcast(p.Silos, request)
		if err != nil {
			return nil, fmt.Errorf("resolving pseudonyms: %w", err)
		}
		names := make([]string, len(batch))
		for silo, reply := range replies {
			if err := mergeNames(names, reply); err != nil {
				return nil, fmt.Errorf("resolving pseudonyms: silo %d: %w", silo, err)
			}
		}
		return names, nil
	})
}

// mergeNames fills in the names that one silo's reply gives.
func mergeNames(names []string, reply cryptobyte.String) error {
	for i, known := range names {
		var name cryptobyte.String
		switch {
		case !reply.ReadUint16LengthPrefixed(&name) || len(name) > maxNameBytes:
			return errors.New("a name is missing or too long")
		case name.Empty():
		case known != "" && known != string(name):
			return fmt.Errorf("it gives the name %q where another silo gives %q", string(name), known)
		default:
			names[i] = string(name)
		}
	}
	if !reply.Empty() {
		return errors.New("there are more names than were asked for")
	}
	return nil
}

func (s *Silo) resolve(request []byte) ([]byte, error) {
	if !s.aligned() {
		return nil, errors.New("pseudonyms cannot be resolved before the silo is aligned")
	}
	count := len(request) / pseudonymBytes
	if len(request)%pseudonymBytes != 0 || count > batchResolves {
		return nil, fmt.Errorf("%d bytes are not a batch of pseudonyms", len(request))
	}
	if err := s.spend("resolves", &s.spent.Resolves, s.limits.Resolves, count); err != nil {
		return nil, err
	}
	var reply cryptobyte.Builder
	for pseudonym := range slices.Chunk(request, pseudonymBytes) {
		reply.AddUint16LengthPrefixed(func(name *cryptobyte.Builder) {
			name.AddBytes([]byte(s.nameOf[hex.EncodeToString(pseudonym)]))
		})
	}
	return reply.Bytes()
}
