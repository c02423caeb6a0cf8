package fed

import (
	"context"
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/fed/wire"
)

func hello(version uint32, silo string) *wire.Message {
	return &wire.Message{Body: &wire.Message_Hello{Hello: &wire.Hello{Protocol: version, Silo: silo}}}
}

// knock sends one message, and returns the error that ends the visit. It gives
// up long before the route's patience does, so a refusal has to come at once.
func knock(t *testing.T, route Route, m *wire.Message) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience/6)
	defer cancel()
	return route.visit(ctx, func(s *stream) error {
		if err := s.send(m); err != nil {
			return err
		}
		_, err := s.receive()
		return err
	})
}

func TestServerRefusesIntrudersAndCarriesOn(t *testing.T) {
	t.Parallel()
	f, dir := newFederation(t, 2), t.TempDir()
	ca := filepath.Join(dir, "ca")
	require.NoError(t, certs.WriteTrial(dir, "server", []string{"a", "b", "revoked", "stranger"}))
	load := func(folder ...string) *certs.Credentials {
		loaded, err := certs.Load(filepath.Join(dir, filepath.Join(folder...)))
		require.NoError(t, err)
		return loaded
	}
	brief := filepath.Join(dir, "brief")
	require.NoError(t, certs.Request(brief))
	require.NoError(t, certs.Sign(ca, filepath.Join(brief, "request.pem"), brief, certs.Identity{Role: certs.Silo, Name: "a"}, 3*time.Second))
	expiry, expired := time.After(3*time.Second), load("brief")
	require.NoError(t, certs.Revoke(ca, certs.Identity{Role: certs.Silo, Name: "revoked"}))
	require.NoError(t, os.Rename(filepath.Join(ca, "crl.pem"), filepath.Join(dir, "server", "crl.pem")))
	foreign, a := f.ofSilos[0], load("silos", "a")
	f.ofServer, f.ofSilos = load("server"), []*certs.Credentials{a, load("silos", "b")}

	serverLogs := func(want string) {
		assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.Contains(c, f.logged(), want) }, patience/6, time.Millisecond)
	}
	d := f.deploy(func(server net.Listener) {
		// These two accept the server, so that it is the server that has to refuse.
		for want, shown := range map[string][]tls.Certificate{
			"didn't provide a certificate":  nil,
			"not from this federation's CA": foreign.ClientTLS("server").Certificates,
		} {
			config := a.ClientTLS("server")
			config.Certificates = shown
			client, err := grpc.NewClient("passthrough:///"+server.Addr().String(), grpc.WithTransportCredentials(credentials.NewTLS(config)), grpc.WithNoProxy())
			require.NoError(t, err)
			_, err = wire.NewFederationClient(client).Join(t.Context())
			require.Error(t, err)
			require.NoError(t, client.Close())
			serverLogs(want)
		}
		<-expiry
		for _, c := range []struct {
			as               *certs.Credentials
			serverName       string
			first            *wire.Message
			siloSays, logged string
		}{
			{foreign, "server", hello(protocol, "a"), "not from this federation's CA", "another CA"},
			{a, "elsewhere", hello(protocol, "a"), `wrong name: server "elsewhere" was expected`, "another server name"},
			{expired, "server", hello(protocol, "a"), "expired at", "expired at"},
			{load("silos", "revoked"), "server", hello(protocol, "revoked"), "revokes it", "was revoked"},
			{f.ofServer, "server", hello(protocol, "a"), "refused the certificate", "wrong role"},
			{a, "server", hello(protocol, "b"), `its certificate is that of silo "a"`, `calls itself "b"`},
			{load("silos", "stranger"), "server", hello(protocol, "stranger"), "not among this run's silos", "not among"},
			{a, "server", hello(protocol+1, "a"), "run the same release on both", "speaks protocol"},
			{a, "server", roundMessage("sum", make([]byte, maxMessage)), "larger than max", "larger than max"},
		} {
			route := routeTo(server, c.as)
			route.ServerName = c.serverName
			require.ErrorContains(t, knock(t, route, c.first), c.siloSays)
			serverLogs(c.logged)
		}
		assert.NotContains(t, f.logged(), "joined")
	})
	require.NoError(t, d.err)
	assert.Equal(t, []error{nil, nil}, d.siloErrs)
}

func TestSiloCannotPoseAsServer(t *testing.T) {
	t.Parallel()
	f, listener := newFederation(t, 2), loopback(t)
	_, err := f.Run(t.Context(), Venue{Listener: listener, Credentials: f.ofSilos[1]})
	require.ErrorContains(t, err, "give the server's")

	listener = loopback(t)
	impostor := grpc.NewServer(grpc.Creds(credentials.NewTLS(f.ofSilos[1].ServerTLS())))
	go impostor.Serve(listener) //nolint:errcheck // It ends when it is stopped.
	defer impostor.Stop()
	route := routeTo(listener, f.ofSilos[0])
	route.ServerName = "b"
	require.ErrorContains(t, knock(t, route, hello(protocol, "a")), "wrong role: a server was expected")
}

func TestServerNamesWhoNeverCame(t *testing.T) {
	f := newFederation(t, 2)
	_, err := f.Run(t.Context(), Venue{loopback(t), f.ofServer, Patience{Wait: time.Millisecond}})
	require.ErrorContains(t, err, "for a, b to join")
}

func TestSiloRejoinsByItselfAfterAnotherIsLost(t *testing.T) {
	t.Parallel()
	f := newFederation(t, 2)
	f.Dir = t.TempDir()
	venue := Venue{loopback(t), f.ofServer, Patience{patience, patience, f.log}}
	join := func(i int) {
		route := routeTo(venue.Listener, f.ofSilos[i])
		route.Rejoin = patience
		_, err := f.silos[i].Join(t.Context(), route, f.policy, f.dirs[i])
		assert.NoError(t, err)
	}
	var silos sync.WaitGroup
	defer silos.Wait()
	silos.Go(func() { join(0) })
	silos.Go(func() {
		defer join(1)
		assert.NoError(t, knock(t, routeTo(venue.Listener, f.ofSilos[1]), hello(protocol, "b"))) // hangs up on the plan
	})
	_, err := f.Run(t.Context(), venue)
	require.NoError(t, err)
	assert.Regexp(t, "silo b: the connection ended .* starting again", f.logged())
}

func TestHangingUpIsNoticedBehindUnreadMessages(t *testing.T) {
	s := scriptedLink(t, scriptOf(t, request(wire.Request_KEYS), roundMessage("keys", nil)), Plan{}).stream
	require.Eventually(t, func() bool { return s.ctx.Err() != nil }, patience/6, time.Millisecond)
	for _, want := range []string{"request", "keys"} {
		m, err := s.receive()
		require.NoError(t, err)
		assert.Equal(t, want, kindOf(m))
	}
}

func TestSimulateChecksItsArgumentsAndEndsWithTheServer(t *testing.T) {
	f := newFederation(t, 2)
	idle := func(context.Context, Venue) error { return nil }
	_, err := Simulate(t.Context(), f.silos, f.dirs[:1], idle)
	require.ErrorContains(t, err, "a folder for each")

	ctx, cancel := context.WithTimeout(t.Context(), patience/6)
	defer cancel()
	_, err = Simulate(ctx, f.silos, f.dirs, idle)
	require.NoError(t, err)
	require.NoError(t, ctx.Err(), "the silos waited for a server that was gone")
}
