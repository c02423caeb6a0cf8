package fed

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/proto"

	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/store"
)

// This file is the keys that the silos share, and the secure sum.
//
// A sum hides its terms only if every silo was asked the same thing. A server
// that gave each another vocabulary, or other queries, could tell their terms
// apart. So the keys are bound to the plan and the vocabulary, and each mask to
// every query so far: if those differ, the masks do not cancel.

// roster names the run by everything that its parties must agree on so far.
func (v *View) roster() (securesum.Roster, error) {
	var names []string
	if v.Entities != nil {
		names = v.Entities.Names()
	}
	plan, err := yaml.Marshal(v.Plan)
	digest, errDigest := store.Digest([]any{plan, names})
	return securesum.Roster{Run: digest, Silos: v.Plan.Silos}, cmp.Or(err, errDigest)
}

func (c *council) agreeKeys() error {
	roster, err := c.view.roster()
	if err := cmp.Or(err, c.start(&wire.Request{Kind: wire.Request_KEYS})); err != nil {
		return err
	}
	return blameSilos(securesum.Agree(roster, c.exchange("keys")))
}

func (r *siloRun) startKeys() error {
	roster, err := r.view.roster()
	if err != nil {
		return err
	}
	r.session, err = securesum.NewSession(roster, r.credentials)
	r.responders["keys"] = r.session
	return err
}

// witness makes every later mask depend on a message.
func (r *siloRun) witness(m *wire.Message) (err error) {
	if r.scratch, err = (proto.MarshalOptions{Deterministic: true}).MarshalAppend(append(r.scratch[:0], r.transcript...), m); err == nil {
		r.transcript = fmt.Sprintf("%x", sha256.Sum256(r.scratch))
	}
	return err
}

// sumChunk is how many values of a secure sum travel in one message.
const sumChunk = 1 << 18

// sum adds up the terms that the silos contribute.
func (c *council) sum(total []float32, format securesum.Format) error {
	terms := make([][]byte, len(c.silos))
	for chunk := range slices.Chunk(total, sumChunk) {
		err := c.each(func(i int, silo link) (err error) {
			terms[i], err = silo.receiveRound("sum")
			return err
		})
		if err != nil {
			return err
		}
		if err := securesum.Sum(chunk, terms, format); err != nil {
			return blameSilos(err)
		}
	}
	return nil
}

// contribute sends a silo's masked term of a sum. It clamps the values, in
// place, since to fail on one would tell the server something of this term alone.
func (r *siloRun) contribute(values []float32, format securesum.Format) error {
	limit := map[securesum.Format]float32{securesum.Unit: 1, securesum.Wide: 1 << 20}[format]
	for i, value := range values {
		switch {
		case value >= -limit && value <= limit:
		case value < 0:
			values[i] = -limit
		default:
			values[i] = limit
		}
	}
	for chunk := range slices.Chunk(values, sumChunk) {
		r.sums++
		term, err := r.session.Contribute(fmt.Sprintf("sum %d %s", r.sums, r.transcript), chunk, format)
		if err != nil {
			return err
		}
		if err := r.server.send(roundMessage("sum", term)); err != nil {
			return err
		}
	}
	return nil
}
