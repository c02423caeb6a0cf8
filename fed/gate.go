package fed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/fed/wire"
)

// A gate admits each expected silo to its seat.
type gate struct {
	wire.UnimplementedFederationServer
	Venue
	silos []string

	mutex   sync.Mutex
	seats   []*seat
	changed chan struct{}
}

// errGaveUp tells the silos no more, since the reason may quote a question.
var errGaveUp = status.Error(codes.FailedPrecondition, "the server gave up; its log says why")

type seat struct {
	*stream
	farewell chan error // what Join is to return
}

func (s *seat) dismiss(with error) {
	select {
	case s.farewell <- with:
	default:
	}
}

// Join seats a silo until it is dismissed or lost.
func (g *gate) Join(raw wire.Federation_JoinServer) error {
	caller, _ := peer.FromContext(raw.Context())
	s := &seat{newStream(context.WithoutCancel(raw.Context()), raw), make(chan error, 1)}
	defer s.end(nil)
	silo, err := g.admit(caller, s)
	if err != nil {
		g.logf("refused %s: %s", caller.Addr, explainStatus(err))
		return status.Error(codes.PermissionDenied, explainStatus(err))
	}
	g.logf("silo %s joined from %s", silo, caller.Addr)
	select {
	case farewell := <-s.farewell:
		return farewell
	case <-s.ctx.Done():
		return status.Error(codes.Aborted, "the server lost this silo")
	}
}

func (g *gate) admit(caller *peer.Peer, s *seat) (silo string, err error) {
	id, err := certs.Peer(caller.AuthInfo.(credentials.TLSInfo).State)
	if err != nil {
		return "", err
	}
	defer time.AfterFunc(pingTimeout, func() { s.end(errors.New("it sent no greeting")) }).Stop()
	m, err := s.receive()
	if err != nil {
		return "", err
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	switch i, hello := slices.Index(g.silos, id.Name), m.GetHello(); {
	case i < 0:
		return "", fmt.Errorf("%s is not among this run's silos", id)
	case hello.GetProtocol() != protocol:
		return "", fmt.Errorf("%s speaks protocol %d and the server %d; run the same release on both", id, hello.GetProtocol(), protocol)
	case hello.GetSilo() != id.Name:
		return "", fmt.Errorf("it calls itself %.80q, but its certificate is that of %s", hello.GetSilo(), id)
	default:
		// The earlier call may be of a process that died unnoticed.
		if earlier := g.seats[i]; earlier != nil {
			earlier.dismiss(status.Errorf(codes.AlreadyExists, "another process joined as %s", id))
		}
		g.seats[i] = s
	}
	select {
	case g.changed <- struct{}{}:
	default:
	}
	return id.Name, nil
}

// gather waits until every seat is taken.
func (g *gate) gather(ctx context.Context, wait time.Duration) ([]*seat, error) {
	for deadline := time.After(wait); ; {
		g.mutex.Lock()
		seats := slices.Clone(g.seats)
		g.mutex.Unlock()
		var absent []string
		for i, s := range seats {
			if s == nil || s.ctx.Err() != nil {
				absent = append(absent, g.silos[i])
			}
		}
		if absent == nil {
			return seats, nil
		}
		select {
		case <-g.changed:
		case <-deadline:
			return nil, fmt.Errorf("gave up after waiting %v for %s to join", wait, strings.Join(absent, ", "))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// hold runs one attempt, dismisses its silos, and reports whether they were asked to come again.
func (g *gate) hold(parent context.Context, seats []*seat, mayRetry bool, attempt func(meeting) error) (again bool, err error) {
	var m meeting
	m.ctx, m.abort = context.WithCancelCause(parent)
	for i, s := range seats {
		m.streams = append(m.streams, s.stream)
		defer context.AfterFunc(s.ctx, func() { m.abort(siloFault{g.silos[i], context.Cause(s.ctx)}) })()
	}
	// Dismissal runs as soon as the attempt is doomed, and so unblocks whatever it is waiting for.
	over, decided := errors.New("over"), make(chan bool)
	context.AfterFunc(m.ctx, func() {
		cause, farewell := context.Cause(m.ctx), error(nil)
		fault, isFault := errors.AsType[siloFault](cause)
		_, refused := errors.AsType[refusal](cause)
		retry := isFault && !refused && mayRetry && g.Rejoin > 0
		switch {
		case errors.Is(cause, over):
		case retry:
			g.logf("%v; starting again when all are back, within %v", fault, g.Rejoin)
			farewell = status.Errorf(codes.Aborted, "the run broke off because of silo %s", fault.silo)
		case isFault:
			farewell = status.Errorf(codes.FailedPrecondition, "the run ended because of silo %s", fault.silo)
		default:
			farewell = errGaveUp
		}
		for _, s := range seats {
			s.dismiss(farewell)
			<-s.ctx.Done()
		}
		decided <- retry
	})
	if err = attempt(m); err == nil {
		m.abort(over)
		<-decided
		return false, nil
	}
	m.abort(err)
	return <-decided, context.Cause(m.ctx)
}

func (g *gate) dismiss(with error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, s := range g.seats {
		if s != nil {
			s.dismiss(with)
		}
	}
}
