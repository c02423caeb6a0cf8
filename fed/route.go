package fed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/fed/wire"
)

// A Route is a silo's way to its server. Silos only ever dial out.
type Route struct {
	// Address is where the server listens, and ServerName what its certificate must say.
	Address, ServerName string
	Credentials         *certs.Credentials
	Patience

	dial func(context.Context, string) (net.Conn, error) // nil for TCP
}

// visit calls attempt on a stream to the server, and again on a new one for as
// long as the server is not there yet, or is expected back.
func (r Route) visit(ctx context.Context, attempt func(*stream) error) error {
	finished := 0
	untilDismissed := func(s *stream) error {
		if err := attempt(s); err != nil {
			return err
		}
		// This silo is done, but the run may have failed at another's last step.
		finished++
		lost, _ := errors.AsType[lostPeer](context.Cause(s.ctx))
		switch code := status.Code(lost.error); {
		case code == codes.Aborted && finished >= maxAttempts:
			return fmt.Errorf("the run broke off %d times at its last step", finished)
		case code == codes.Aborted, code == codes.FailedPrecondition:
			return lost
		}
		return nil
	}
	for deadline, said := time.Now().Add(r.Wait), false; ; {
		reached, err := r.call(ctx, untilDismissed)
		lost, isLost := errors.AsType[lostPeer](err)
		if !isLost || ctx.Err() != nil {
			return err
		}
		err = lostPeer{fmt.Errorf("server at %s: %s", r.Address, explainStatus(lost))}
		if code := status.Code(lost.error); code != codes.Unavailable && code != codes.Aborted {
			return err
		}
		if reached {
			deadline, said = time.Now().Add(r.Rejoin), false
		}
		if !time.Now().Before(deadline) {
			return err
		}
		if !said {
			said = true
			r.logf("%v; trying again for %v", err, time.Until(deadline).Round(time.Second))
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// call makes one connection, and reports whether it reached the server.
func (r Route) call(ctx context.Context, attempt func(*stream) error) (reached bool, err error) {
	handshakes := &watchedHandshakes{TransportCredentials: credentials.NewTLS(r.Credentials.ClientTLS(r.ServerName))}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(handshakes),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
	}
	if r.dial != nil {
		options = append(options, grpc.WithContextDialer(r.dial))
	}
	client, err := grpc.NewClient("passthrough:///"+r.Address, options...)
	if err != nil {
		return false, err
	}
	defer client.Close() //nolint:errcheck // It fails only if closed twice.
	raw, err := wire.NewFederationClient(client).Join(ctx)
	if reached = err == nil; reached {
		s := newStream(ctx, raw)
		defer s.end(nil)
		// Work that the stream's end interrupted knows only that it was cancelled.
		if err = attempt(s); errors.Is(err, context.Canceled) {
			err = context.Cause(s.ctx)
		}
	} else {
		err = lostPeer{err}
	}
	if refused := handshakes.refused.Load(); refused != nil && err != nil {
		err = fmt.Errorf("handshake with %s: %w", r.Address, r.Credentials.Explain(*refused))
	}
	return reached, err
}

// watchedHandshakes keeps the error of a handshake that either side refused.
// gRPC would report it as a server that is unavailable, and worth waiting for.
type watchedHandshakes struct {
	credentials.TransportCredentials
	refused atomic.Pointer[error]
}

func (w *watchedHandshakes) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := w.TransportCredentials.ClientHandshake(ctx, authority, raw)
	if err == nil {
		return watchedConn{conn, w}, info, nil
	}
	if _, ofNetwork := errors.AsType[net.Error](err); isAlert(err) || !ofNetwork && !errors.Is(err, io.EOF) && ctx.Err() == nil {
		w.refused.Store(&err)
	}
	return nil, nil, err
}

// A watchedConn catches the server's refusal, which in TLS 1.3 arrives with the first read.
type watchedConn struct {
	net.Conn
	handshakes *watchedHandshakes
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if isAlert(err) {
		c.handshakes.refused.Store(new(err))
	}
	return n, err
}

func isAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}
