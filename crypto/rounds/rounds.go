// Package rounds is the shape that every protocol here shares: the server asks
// all the silos at once, waits for their replies, and asks again.
//
// The server's side of a protocol is a function that takes an [Exchange]. A
// silo's side is a [Responder], most easily made with [Steps]. [Local] joins
// the two in one process.
package rounds

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// MaxMessage is the most bytes that one request or reply may hold.
const MaxMessage = 16 << 20

// An Exchange gives silo i requests[i] and returns each silo's reply, in the
// roster's order. A nil request skips that silo.
type Exchange func(requests [][]byte) (replies [][]byte, err error)

// Broadcast gives every silo the same request, and returns one reply for each.
func (exchange Exchange) Broadcast(silos int, request []byte) ([][]byte, error) {
	replies, err := exchange(slices.Repeat([][]byte{request}, silos))
	if err != nil {
		return nil, err
	}
	if len(replies) != silos {
		return nil, fmt.Errorf("got %d replies from %d silos", len(replies), silos)
	}
	return replies, nil
}

// A Responder is a silo's side of a protocol. It accepts its steps once each
// and in order; after any error it refuses everything.
type Responder interface {
	Respond(request []byte) (reply []byte, err error)
}

// A Step answers one request. It must check that the request is the one it expects.
type Step func(request []byte) (reply []byte, err error)

// Steps returns the Responder that hands each request to the next step.
func Steps(steps ...Step) Responder { return &sequence{left: steps} }

type sequence struct {
	mu     sync.Mutex
	left   []Step
	failed error
}

func (s *sequence) Respond(request []byte) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed != nil {
		return nil, fmt.Errorf("the protocol has already failed: %w", s.failed)
	}
	if len(s.left) == 0 {
		return nil, errors.New("got a request after the protocol's last step")
	}
	reply, err := s.left[0](request)
	if err != nil {
		s.failed = err
		return nil, err
	}
	s.left = s.left[1:]
	return reply, nil
}

// Local returns an Exchange with silos in this process, for tests and examples.
// Like a network, it runs them concurrently, gives each a copy of its request
// and enforces [MaxMessage].
func Local(silos ...Responder) Exchange {
	return func(requests [][]byte) ([][]byte, error) {
		if len(requests) != len(silos) {
			return nil, fmt.Errorf("got %d requests for %d silos", len(requests), len(silos))
		}
		replies := make([][]byte, len(silos))
		var group errgroup.Group
		for i, request := range requests {
			if request == nil {
				continue
			}
			group.Go(func() (err error) {
				if replies[i], err = deliver(silos[i], request); err != nil {
					return fmt.Errorf("silo %d: %w", i, err)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		return replies, nil
	}
}

func deliver(silo Responder, request []byte) ([]byte, error) {
	if len(request) > MaxMessage {
		return nil, fmt.Errorf("the request has %d bytes; the limit is %d", len(request), MaxMessage)
	}
	reply, err := silo.Respond(bytes.Clone(request))
	if len(reply) > MaxMessage {
		return nil, fmt.Errorf("the reply has %d bytes; the limit is %d", len(reply), MaxMessage)
	}
	return reply, err
}
