package web

import (
	"context"
	"crypto/tls"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Config says where the page is served, and to whom. An address that is not
// loopback needs all three files.
type Config struct {
	Addr              string
	CertFile, KeyFile string // PEM
	PasswordFile      string
}

// A Site is an address that has been taken, and the guards that go with it.
type Site struct {
	net.Listener
	certificate *tls.Certificate // nil without TLS
	password    string           // empty without authentication
}

// Guesses are not slowed down, so a password has to be out of their reach.
const shortestPassword = 16

// Listen checks the config, and only then takes the address.
func Listen(config Config) (s *Site, err error) {
	address, err := net.ResolveTCPAddr("tcp", config.Addr)
	if err != nil {
		return nil, input.Errorf("%w; give --addr as HOST:PORT", err)
	}
	if s, err = newSite(config, address.IP.IsLoopback()); err != nil {
		return nil, err
	}
	if s.Listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, input.Errorf("%w; choose another --addr", err)
	}
	return s, nil
}

func newSite(config Config, loopback bool) (*Site, error) {
	switch {
	case !loopback && (config.CertFile == "" || config.PasswordFile == ""):
		return nil, input.Errorf("addr %q is open to other machines; give --tls-cert, --tls-key and --password-file, or use 127.0.0.1", config.Addr)
	case (config.CertFile == "") != (config.KeyFile == ""):
		return nil, input.Errorf("give --tls-cert and --tls-key together")
	}
	s := new(Site)
	if config.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(config.CertFile, config.KeyFile)
		if err != nil {
			return nil, input.Errorf("%s and %s are not a certificate and its key, as PEM: %w", config.CertFile, config.KeyFile, err)
		}
		if len(certificate.Leaf.DNSNames)+len(certificate.Leaf.IPAddresses) == 0 {
			return nil, input.Errorf("%s names no host; use a certificate whose subjectAltName has the name that browsers will use", config.CertFile)
		}
		s.certificate = &certificate
	}
	if config.PasswordFile != "" {
		text, err := os.ReadFile(config.PasswordFile)
		if err != nil {
			return nil, input.Errorf("%w", err)
		}
		if s.password = strings.TrimSpace(string(text)); len(s.password) < shortestPassword || strings.Contains(s.password, "\n") {
			return nil, input.Errorf("%s must hold one line of at least %d characters; `openssl rand -hex 16` makes one", config.PasswordFile, shortestPassword)
		}
	}
	return s, nil
}

// URL returns where a browser finds the page.
func (s *Site) URL() string {
	if s.certificate == nil {
		return "http://" + s.Addr().String()
	}
	host, port, _ := net.SplitHostPort(s.Addr().String())
	if leaf := s.certificate.Leaf; !s.answersTo(host) && len(leaf.DNSNames) > 0 {
		host = leaf.DNSNames[0]
	} else if !s.answersTo(host) {
		host = leaf.IPAddresses[0].String()
	}
	return "https://" + net.JoinHostPort(host, port)
}

// Serve answers requests about the sweep until ctx ends, and returns when the
// last has been answered. Connections that fail are reported to errors.
func (s *Site) Serve(ctx context.Context, sweep *inquiry.Sweep, errors *log.Logger) error {
	server := &http.Server{
		Handler: s.guard(routes(sweep)), ErrorLog: errors, BaseContext: func(net.Listener) context.Context { return ctx },
		// A reply may wait for a cell to load, so writing has far longer than reading.
		ReadTimeout: 10 * time.Second, WriteTimeout: 5 * time.Minute, IdleTimeout: time.Minute, MaxHeaderBytes: maxRequest,
	}
	listener := s.Listener
	if s.certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*s.certificate}, MinVersion: tls.VersionTLS13})
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}
