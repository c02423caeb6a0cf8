package fed

import (
	"context"
	"fmt"
	"time"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/printable"
)

// protocol is the version of the messages and of their order.
const protocol = 1

// maxMessage is the size above which a message is refused unread.
const maxMessage = rounds.MaxMessage + 1024

// A peer that has been silent for pingAfter is pinged, and given up pingTimeout
// later. One that vanishes without closing its connection is noticed within their sum.
const pingAfter, pingTimeout = 10 * time.Second, 10 * time.Second

// A rawStream is either end of a call to Join.
type rawStream interface {
	Send(*wire.Message) error
	Recv() (*wire.Message, error)
}

// A stream reads ahead, so that the loss of the peer ends its context at once,
// also while this party is busy training.
type stream struct {
	raw     rawStream
	ctx     context.Context
	end     context.CancelCauseFunc
	arrived chan *wire.Message
}

// unread is how many messages a stream holds. The server sends a few before it
// waits for a reply, and its hanging up must not go unnoticed behind those.
const unread = 4

// lostPeer is the end of a stream by the other side's doing, or the network's.
type lostPeer struct{ error }

func (l lostPeer) Unwrap() error { return l.error }

// A refusal is a silo's word that its policy forbids the plan. It is the only
// text that a silo ever sends about an error.
type refusal string

func (r refusal) Error() string { return string(r) }

// excerpt makes a peer's text fit for one line of a terminal.
func excerpt(text string) string { return printable.Text(fmt.Sprintf("%.2000s", text)) }

func newStream(ctx context.Context, raw rawStream) *stream {
	s := &stream{raw: raw, arrived: make(chan *wire.Message, unread)}
	s.ctx, s.end = context.WithCancelCause(ctx)
	go s.readAhead()
	return s
}

func (s *stream) readAhead() {
	for s.ctx.Err() == nil {
		m, err := s.raw.Recv()
		switch {
		case err != nil:
			s.end(lostPeer{err})
		case m.GetRefusal() != "":
			s.end(refusal(excerpt(m.GetRefusal())))
		default:
			select {
			case s.arrived <- m:
			case <-s.ctx.Done():
			}
		}
	}
}

func (s *stream) send(m *wire.Message) error {
	err := s.raw.Send(m)
	if err == nil {
		return nil
	}
	// gRPC gives the reason to the reader.
	select {
	case <-s.ctx.Done():
	case <-time.After(time.Second):
		s.end(lostPeer{err})
	}
	return context.Cause(s.ctx)
}

func (s *stream) receive() (*wire.Message, error) {
	select {
	case m := <-s.arrived:
		return m, nil
	case <-s.ctx.Done():
		if len(s.arrived) > 0 { // it came before the end
			return <-s.arrived, nil
		}
		return nil, context.Cause(s.ctx)
	}
}
