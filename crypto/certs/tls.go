package certs

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
)

// ServerTLS returns the settings for a server that admits every silo certified
// by its CA. [Peer] then tells which one is calling.
func (c *Credentials) ServerTLS() *tls.Config {
	config := c.mutualTLS(func(state tls.ConnectionState) error {
		return c.expect(state.PeerCertificates[0], Identity{Role: Silo})
	})
	config.ClientAuth = tls.RequireAnyClientCert
	return config
}

// ClientTLS returns the settings for a silo that will talk only to the server
// certified as serverName, at whatever address it is dialled.
func (c *Credentials) ClientTLS(serverName string) *tls.Config {
	server := Identity{Server, serverName}
	config := c.mutualTLS(func(state tls.ConnectionState) error {
		if err := server.Validate(); err != nil {
			return err
		}
		return c.expect(state.PeerCertificates[0], server)
	})
	// The built-in check matches a host name, which gRPC replaces with the
	// address dialled. VerifyConnection does the whole check in its place.
	config.InsecureSkipVerify = true
	return config
}

// mutualTLS holds what both sides share. Package tls refuses a peer without a
// certificate before it calls verify.
func (c *Credentials) mutualTLS(verify func(tls.ConnectionState) error) *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{c.cert.Raw}, PrivateKey: c.key, Leaf: c.cert}},
		SessionTicketsDisabled: true,
		VerifyConnection:       verify,
	}
}

// Peer returns who is at the other end of a connection. The connection must
// have been made with [Credentials.ServerTLS] or [Credentials.ClientTLS]: they
// do the checking, and Peer only reads the result.
func Peer(state tls.ConnectionState) (Identity, error) {
	if !state.HandshakeComplete || len(state.PeerCertificates) == 0 {
		return Identity{}, errors.New("the peer has not proved who it is")
	}
	return identityOf(state.PeerCertificates[0])
}

// The alerts of RFC 8446, section 6, that a refused party can get.
const (
	badCertificate      tls.AlertError = 42
	protocolVersion     tls.AlertError = 70
	certificateRequired tls.AlertError = 116
)

// Explain adds to an error what the peer's TLS alert in it most likely means,
// and returns any other error as it is. An alert carries no reason; the peer's
// own error has it. In TLS 1.3 a refused silo gets the alert on its first read,
// after its handshake has seemed to succeed.
func (c *Credentials) Explain(err error) error {
	// By text, because package tls hides the alert's type and gRPC keeps only text.
	got := func(alert tls.AlertError) bool {
		return err != nil && strings.Contains(err.Error(), "remote error: "+alert.Error())
	}
	switch {
	case got(badCertificate):
		return fmt.Errorf("the peer refused the certificate of %s: %s: %w", c.identity, c.likelyFault(), err)
	case got(protocolVersion):
		return fmt.Errorf("the peer does not speak TLS 1.3; check the address, and that no proxy ends TLS on the way: %w", err)
	case got(certificateRequired):
		return fmt.Errorf("the peer got no certificate that it can use; check the address, and that no proxy ends TLS on the way: %w", err)
	}
	return err
}

func (c *Credentials) likelyFault() string {
	if _, err := c.identify(c.cert); err != nil {
		return err.Error()
	}
	if c.identity.Role == Server {
		return fmt.Sprintf("most likely it expects another server name or has another CA's %s, or else its %s revokes this certificate or its clock is wrong; its own error says which", caFile, crlFile)
	}
	// A silo shows its certificate only to a server of its own CA.
	return fmt.Sprintf("most likely the server has a newer %s that revokes it, or else one of the two clocks is wrong; the server's log says which", crlFile)
}
