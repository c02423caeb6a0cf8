package certs

import (
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testAuthority(t testing.TB) *authority {
	a, err := newAuthority(24 * time.Hour)
	require.NoError(t, err)
	return a
}

func enrolled(t testing.TB, a *authority, role Role, name string) *Credentials {
	c, err := a.enrol(Identity{role, name}, time.Hour)
	require.NoError(t, err)
	return c
}

// outOfDateCopy returns c with a certificate whose validity is moved by shift.
func outOfDateCopy(t *testing.T, a *authority, c Credentials, shift time.Duration) *Credentials {
	template := *c.cert
	template.NotBefore, template.NotAfter = template.NotBefore.Add(shift), template.NotAfter.Add(shift)
	var err error
	c.cert, err = a.certify(&template, c.key.Public().(ed25519.PublicKey))
	require.NoError(t, err)
	return &c
}

// An end is how a connection went for one party.
type end struct {
	state tls.ConnectionState
	err   error
}

// connect shakes hands on loopback, and has the server send one byte.
func connect(t *testing.T, serverConfig, clientConfig *tls.Config) (server, client end) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dialled, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	accepted, err := listener.Accept()
	require.NoError(t, err)
	defer func() { require.NoError(t, errors.Join(dialled.Close(), accepted.Close(), listener.Close())) }()
	deadline := time.Now().Add(time.Minute)
	require.NoError(t, errors.Join(dialled.SetDeadline(deadline), accepted.SetDeadline(deadline)))

	served := make(chan end)
	go func() {
		conn := tls.Server(accepted, serverConfig)
		_, err := conn.Write([]byte{1})
		served <- end{conn.ConnectionState(), err}
	}()
	conn := tls.Client(dialled, clientConfig)
	_, err = io.ReadFull(conn, make([]byte, 1))
	return <-served, end{conn.ConnectionState(), err}
}

func TestPartiesLearnWhoEachOtherIs(t *testing.T) {
	hub, silos, err := Trial("hub.example", []string{"cast"})
	require.NoError(t, err)
	serverConfig, clientConfig := hub.ServerTLS(), silos[0].ClientTLS("hub.example")
	clientConfig.ServerName = "127.0.0.1" // as gRPC sets it
	clientConfig.SessionTicketsDisabled, clientConfig.ClientSessionCache = false, tls.NewLRUClientSessionCache(1)
	for range 2 {
		server, client := connect(t, serverConfig, clientConfig)
		for want, e := range map[Identity]end{{Silo, "cast"}: server, {Server, "hub.example"}: client} {
			require.NoError(t, e.err)
			peer, err := Peer(e.state)
			require.NoError(t, err)
			assert.Equal(t, want, peer)
			assert.False(t, e.state.DidResume)
		}
	}
}

func TestHandshakesThatAreRefused(t *testing.T) {
	a, foreign := testAuthority(t), testAuthority(t)
	revokedHub, revokedSilo := enrolled(t, a, Server, "hub"), enrolled(t, a, Silo, "cast")
	require.NoError(t, a.revoke(revokedHub.cert, revokedSilo.cert))
	hub, cast, crew := enrolled(t, a, Server, "hub"), enrolled(t, a, Silo, "cast"), enrolled(t, a, Silo, "crew")
	foreignSilo := enrolled(t, foreign, Silo, "cast")
	foreignSilo.trust = a.trust

	t.Run("by the server", func(t *testing.T) {
		for name, c := range map[string]struct {
			client          *Credentials
			alter           func(*tls.Config)
			said, explained string
		}{
			"no certificate":      {cast, func(c *tls.Config) { c.Certificates = nil }, "didn't provide a certificate", "got no certificate"},
			"TLS 1.2":             {cast, func(c *tls.Config) { c.MinVersion, c.MaxVersion = tls.VersionTLS12, tls.VersionTLS12 }, "unsupported versions", "TLS 1.3"},
			"another silo's name": {cast, func(c *tls.Config) { c.Certificates[0].Certificate[0] = crew.cert.Raw }, "invalid signature", ""},
			"foreign CA":          {foreignSilo, nil, "not from this federation's CA", "not from this federation's CA"},
			"expired":             {outOfDateCopy(t, a, *cast, -3*time.Hour), nil, "expired at", "expired at"},
			"not yet valid":       {outOfDateCopy(t, a, *cast, 3*time.Hour), nil, "check the clocks", "check the clocks"},
			"revoked":             {revokedSilo, nil, "was revoked", "newer crl.pem"},
			"the server as silo":  {hub, nil, "wrong role", "refused the certificate"},
		} {
			config := c.client.ClientTLS("hub")
			if c.alter != nil {
				c.alter(config)
			}
			server, client := connect(t, hub.ServerTLS(), config)
			require.ErrorContains(t, server.err, c.said, name)
			require.ErrorContains(t, c.client.Explain(client.err), c.explained, name)
			_, err := Peer(server.state)
			require.Error(t, err, name)
		}
	})

	t.Run("by the silo", func(t *testing.T) {
		for name, c := range map[string]struct {
			server          *Credentials
			said, explained string
		}{
			"foreign CA":       {enrolled(t, foreign, Server, "hub"), "not from this federation's CA", "another CA"},
			"expired":          {outOfDateCopy(t, a, *hub, -3*time.Hour), "expired at", "expired at"},
			"revoked":          {revokedHub, "was revoked", "revokes"},
			"another name":     {enrolled(t, a, Server, "other"), `wrong name: server "hub" was expected`, "another server name"},
			"a silo as server": {enrolled(t, a, Silo, "hub"), "wrong role", "refused the certificate"},
		} {
			server, client := connect(t, c.server.ServerTLS(), cast.ClientTLS("hub"))
			require.ErrorContains(t, client.err, c.said, name)
			require.ErrorContains(t, c.server.Explain(server.err), c.explained, name)
		}
		_, client := connect(t, hub.ServerTLS(), cast.ClientTLS(""))
		require.ErrorContains(t, client.err, "cannot name a server")

		old := hub.ServerTLS()
		old.MinVersion, old.MaxVersion = tls.VersionTLS12, tls.VersionTLS12
		_, client = connect(t, old, cast.ClientTLS("hub"))
		require.ErrorContains(t, cast.Explain(client.err), "does not speak TLS 1.3")
	})
}

func TestExplainLeavesOtherErrorsAlone(t *testing.T) {
	c := enrolled(t, testAuthority(t), Silo, "cast")
	require.NoError(t, c.Explain(nil))
	assert.Equal(t, io.EOF, c.Explain(io.EOF))
}

func TestExpiryIsJudgedAtEachUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := enrolled(t, testAuthority(t), Silo, "cast")
		signature, err := c.Sign("test", nil)
		require.NoError(t, err)
		require.NoError(t, c.Verify("cast", "test", nil, signature))
		time.Sleep(2 * time.Hour)
		require.ErrorContains(t, c.Verify("cast", "test", nil, signature), "expired at")
	})
}
