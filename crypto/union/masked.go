package union

import (
	"bytes"
	cryptorand "crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/crypto/securesum/field"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// Masked unites edges by a secure sum of invertible Bloom tables. Each silo
// enters each of its edges with a new uniform weight. Any number of such weights
// add to one uniform weight, so the summed table could have been drawn from the
// union alone, whether or not it fits.
//
// A silo sends about 32 bytes for each edge of capacity, and at least 60 KiB,
// in one round for every 16 MiB.
//
// An edge is lost if its weights add to zero, and a false one needs a 64-bit
// check to match by accident: together, a chance below 2⁻⁶⁰ for each edge of
// the union. About once in a million runs at worst, a union that is within the
// capacity gives [ErrCapacity] all the same.
//
// A silo that shows its weights to the server reveals which of its edges some
// other silo holds too. A silo that breaks the protocol can add any edge.
type Masked struct{}

// wordsPerRound is how much of a table fits in a reply.
const wordsPerRound = rounds.MaxMessage / 8

// Silo implements [Protocol].
func (Masked) Silo(p Params, session *securesum.Session, edges []graph.Edge) (rounds.Responder, error) {
	var key [32]byte
	_, _ = cryptorand.Read(key[:]) // documented never to return an error
	return newMaskedSilo(p, session, edges, rand.NewChaCha8(key))
}

// Unite implements [Protocol].
func (Masked) Unite(p Params, exchange rounds.Exchange) ([]graph.Edge, error) {
	sum, err := sumTables(p, exchange)
	if err != nil {
		return nil, err
	}
	entries, err := sum.peel()
	if err != nil {
		return nil, err
	}
	edges := make([]graph.Edge, len(entries))
	for i, e := range entries {
		edges[i] = e.edge
	}
	return graph.Union(edges), nil
}

// request asks for one part of a table. It is also the label of that part's
// mask, so a server that gives silos different salts, to tell their edges apart
// in the sum, gets masks that do not cancel.
func (t *table) request(part int) []byte {
	return fmt.Appendf(t.salt[:], " masked union v1: %d entities, %d silos, capacity %d, part %d",
		t.Entities, t.Silos, t.Capacity, part)
}

type maskedSilo struct {
	params  Params
	session *securesum.Session
	edges   []graph.Edge
	weights rand.Source
	table   *table // made at the first request, which brings the salt
}

func newMaskedSilo(p Params, session *securesum.Session, edges []graph.Edge, weights rand.Source) (rounds.Responder, error) {
	if err := p.ValidateSilo(session, edges); err != nil {
		return nil, err
	}
	s := &maskedSilo{params: p, session: session, edges: slices.Clone(edges), weights: weights}
	var steps []rounds.Step
	for part := 0; part*wordsPerRound < tableWords(p.Capacity); part++ {
		steps = append(steps, func(request []byte) ([]byte, error) { return s.send(part, request) })
	}
	return rounds.Steps(steps...), nil
}

func (s *maskedSilo) send(part int, request []byte) ([]byte, error) {
	if part == 0 {
		s.table = newTable(s.params)
		copy(s.table.salt[:], request)
		for _, edge := range s.edges {
			s.table.add(s.table.place(edge), field.Random(s.weights))
		}
	}
	if !bytes.Equal(request, s.table.request(part)) {
		return nil, fmt.Errorf("masked union: the request is not for part %d of a table with %+v", part, s.params)
	}
	rest := s.table.words[part*wordsPerRound:]
	words := rest[:min(len(rest), wordsPerRound)]
	if err := s.session.MaskField(string(request), words); err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, words)
}

// sumTables returns all that the server learns: the sum of the silos' tables.
func sumTables(p Params, exchange rounds.Exchange) (*table, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	sum := newTable(p)
	_, _ = cryptorand.Read(sum.salt[:]) // documented never to return an error
	for part, words := range slices.Collect(slices.Chunk(sum.words, wordsPerRound)) {
		replies, err := exchange.Broadcast(p.Silos, sum.request(part))
		if err != nil {
			return nil, err
		}
		for silo, reply := range replies {
			if err := addReply(words, reply); err != nil {
				return nil, fmt.Errorf("masked union: silo %d: %w", silo, err)
			}
		}
	}
	if !sum.consistent() {
		return nil, errors.New("masked union: the masks did not cancel; a reply is damaged or from another run")
	}
	return sum, nil
}

func addReply(sum []uint64, reply []byte) error {
	if len(reply) != 8*len(sum) {
		return fmt.Errorf("the reply has %d bytes, not %d", len(reply), 8*len(sum))
	}
	for i := range sum {
		word := binary.LittleEndian.Uint64(reply[8*i:])
		if word >= field.Prime {
			return errors.New("the reply holds a value outside the field")
		}
		sum[i] = field.Add(sum[i], word)
	}
	return nil
}
