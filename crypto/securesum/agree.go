package securesum

import (
	"bytes"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/cryptobyte"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
)

const signaturePurpose = "secure sum key agreement v1"

// Agree is the server's side of the key agreement, in which it only relays.
// There are three rounds:
//
//  1. Each silo confirms the roster and offers a new key.
//  2. Each gets all the keys, finds its own among them, and signs them with the roster.
//  3. Each gets all the signatures, and checks them against what it signed.
//
// Every signature that a silo accepts thus covers the key that it has just
// made, so none can come from an earlier agreement, even of the same run.
func Agree(roster Roster, exchange rounds.Exchange) error {
	if err := roster.validate(); err != nil {
		return err
	}
	request := roster.digest()
	for range 3 {
		replies, err := exchange.Broadcast(len(roster.Silos), request)
		if err != nil {
			return err
		}
		if request, err = join(replies); err != nil {
			return fmt.Errorf("key agreement: a silo's reply is too long: %w", err)
		}
	}
	return nil
}

// An agreement is a silo's side of [Agree], with a method for each round.
type agreement struct {
	roster      Roster
	self        int
	credentials *certs.Credentials

	private    *ecdh.PrivateKey
	keys       [][]byte
	transcript []byte
	secrets    [][]byte // the result
}

func (a *agreement) offer(request []byte) (key []byte, err error) {
	if !bytes.Equal(request, a.roster.digest()) {
		return nil, fmt.Errorf("the server's roster is not this silo's, which is run %q with silos %q", a.roster.Run, a.roster.Silos)
	}
	if a.private, err = ecdh.X25519().GenerateKey(rand.Reader); err != nil {
		return nil, err
	}
	return a.private.PublicKey().Bytes(), nil
}

func (a *agreement) sign(request []byte) (signature []byte, err error) {
	if a.keys, err = split(bytes.Clone(request), len(a.roster.Silos)); err != nil {
		return nil, err
	}
	if !bytes.Equal(a.keys[a.self], a.private.PublicKey().Bytes()) {
		return nil, errors.New("this silo's own key came back swapped or replayed")
	}
	a.transcript = transcript(a.roster, request)
	return a.credentials.Sign(signaturePurpose, a.transcript)
}

func (a *agreement) verify(request []byte) ([]byte, error) {
	signatures, err := split(request, len(a.roster.Silos))
	if err != nil {
		return nil, err
	}
	secrets := make([][]byte, len(signatures))
	for peer, name := range a.roster.Silos {
		if err := a.credentials.Verify(name, signaturePurpose, a.transcript, signatures[peer]); err != nil {
			return nil, fmt.Errorf("the key relayed for silo %q may be swapped or replayed: %w", name, err)
		}
		if peer == a.self {
			continue
		}
		if secrets[peer], err = a.secretWith(peer); err != nil {
			return nil, fmt.Errorf("the key of silo %q is unusable: %w", name, err)
		}
	}
	a.private, a.secrets = nil, secrets
	return []byte{}, nil
}

// transcript is what every silo signs.
func transcript(roster Roster, keys []byte) []byte {
	hash := sha256.Sum256(slices.Concat(roster.digest(), keys))
	return hash[:]
}

// secretWith binds the pair's places too, so that a silo which offers a copy of
// another's key does not make two pairs share a stream.
func (a *agreement) secretWith(peer int) ([]byte, error) {
	public, err := ecdh.X25519().NewPublicKey(a.keys[peer])
	if err != nil {
		return nil, err
	}
	shared, err := a.private.ECDH(public) // refuses points of small order
	if err != nil {
		return nil, err
	}
	pair := fmt.Sprintf("pair %d %d", min(a.self, peer), max(a.self, peer))
	return hkdf.Key(sha256.New, shared, a.transcript, pair, sha256.Size)
}

// join frames one part for each silo.
func join(parts [][]byte) ([]byte, error) {
	var b cryptobyte.Builder
	for _, part := range parts {
		b.AddUint16LengthPrefixed(func(b *cryptobyte.Builder) { b.AddBytes(part) })
	}
	return b.Bytes()
}

func split(message cryptobyte.String, silos int) ([][]byte, error) {
	parts := make([][]byte, silos)
	for i := range parts {
		if !message.ReadUint16LengthPrefixed((*cryptobyte.String)(&parts[i])) {
			return nil, errors.New("the server's message is cut short")
		}
	}
	if !message.Empty() {
		return nil, errors.New("the server's message is too long")
	}
	return parts, nil
}
