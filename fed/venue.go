package fed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
)

// A Venue is where a server meets its silos: over gRPC, with mutual TLS 1.3.
// It serves one run, and then closes its listener.
type Venue struct {
	Listener    net.Listener
	Credentials *certs.Credentials
	Patience
}

// Patience says how long a party waits for the others.
type Patience struct {
	// Wait is for the first meeting, and Rejoin for another after a run broke off.
	Wait, Rejoin time.Duration
	// Log, unless nil, is told of arrivals, refusals and losses. Calls may be concurrent.
	Log func(event string)
}

func (p Patience) logf(format string, args ...any) {
	if p.Log != nil {
		p.Log(fmt.Sprintf(format, args...))
	}
}

const maxAttempts = 5

// A siloFault is an error that another attempt may not meet.
type siloFault struct {
	silo string
	error
}

func (f siloFault) Error() string { return fmt.Sprintf("silo %s: %v", f.silo, explainStatus(f.error)) }
func (f siloFault) Unwrap() error { return f.error }

// explainStatus drops gRPC's wrapping from an error's text.
func explainStatus(err error) string {
	if lost, ok := errors.AsType[lostPeer](err); ok {
		return fmt.Sprintf("the connection ended (%s)", excerpt(status.Convert(lost.error).Message()))
	}
	return err.Error()
}

// A meeting is one attempt at a run, with every silo present.
type meeting struct {
	ctx     context.Context
	abort   context.CancelCauseFunc
	streams []*stream
}

// host calls attempt once all the silos have joined. If one of them is lost or
// misbehaves, it sends them all away and starts afresh when they are back, so
// that no key or mask outlives the attempt that it was made for.
func (v Venue) host(ctx context.Context, silos []string, attempt func(meeting) error) error {
	if id := v.Credentials.Identity(); id.Role != certs.Server {
		return input.Errorf("the certificate is that of %s; give the server's", id)
	}
	g := &gate{Venue: v, silos: silos, seats: make([]*seat, len(silos)), changed: make(chan struct{}, 1)}
	server := grpc.NewServer(
		grpc.Creds(loggedHandshakes{credentials.NewTLS(v.Credentials.ServerTLS()), v}),
		grpc.MaxRecvMsgSize(maxMessage), grpc.ConnectionTimeout(pingTimeout), grpc.MaxConcurrentStreams(1),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingAfter / 2}),
	)
	wire.RegisterFederationServer(server, g)
	go server.Serve(v.Listener) //nolint:errcheck // A broken listener shows as silos that never join.
	defer func() {
		// The silos get a moment to hear how the run ended.
		defer time.AfterFunc(2*time.Second, server.Stop).Stop()
		g.dismiss(errGaveUp)
		server.GracefulStop()
	}()
	for n, wait := 1, v.Wait; ; n, wait = n+1, v.Rejoin {
		seats, err := g.gather(ctx, wait)
		if err != nil {
			return err
		}
		if again, err := g.hold(ctx, seats, n < maxAttempts, attempt); !again {
			return err
		}
	}
}

type loggedHandshakes struct {
	credentials.TransportCredentials
	venue Venue
}

func (l loggedHandshakes) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := l.TransportCredentials.ServerHandshake(raw)
	if err != nil {
		l.venue.logf("refused %s: %v", raw.RemoteAddr(), l.venue.Credentials.Explain(err))
	}
	return conn, info, err
}
