package certs

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
)

// inTrial moves the test into a new trial's folder.
func inTrial(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, WriteTrial(".", "hub", []string{"cast", "crew"}))
}

func contents(t *testing.T, path string) []byte {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return text
}

func copyFile(t *testing.T, from, to string) {
	require.NoError(t, os.WriteFile(to, contents(t, from), 0o600))
}

func loaded(t *testing.T, dir string) *Credentials {
	c, err := Load(dir)
	require.NoError(t, err)
	return c
}

func requireMistake(t *testing.T, err error, want string) {
	t.Helper()
	require.ErrorContains(t, err, want)
	assert.True(t, input.Is(err), "%v", err)
}

func TestStoredLayout(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, WriteTrial(".", "hub", []string{"server"}))
	var files []string
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		require.NoError(t, err)
		header, _, _ := strings.Cut(string(contents(t, path)), "\n")
		path = regexp.MustCompile(`-[0-9a-f]{20,}`).ReplaceAllString(path, "-SERIAL")
		files = append(files, info.Mode().String()+" "+path+" "+strings.Trim(header, "-"))
		return nil
	}))
	assert.Equal(t, []string{
		"-rw------- ca/ca-key.pem BEGIN PRIVATE KEY",
		"-rw-r--r-- ca/ca.pem BEGIN CERTIFICATE",
		"-rw-r--r-- ca/crl.pem BEGIN X509 CRL",
		"-rw-r--r-- ca/issued/server-hub-SERIAL.pem BEGIN CERTIFICATE",
		"-rw-r--r-- ca/issued/silo-server-SERIAL.pem BEGIN CERTIFICATE",
		"-rw-r--r-- server/ca.pem BEGIN CERTIFICATE",
		"-rw-r--r-- server/cert.pem BEGIN CERTIFICATE",
		"-rw-r--r-- server/crl.pem BEGIN X509 CRL",
		"-rw------- server/key.pem BEGIN PRIVATE KEY",
		"-rw-r--r-- server/request.pem BEGIN CERTIFICATE REQUEST",
		"-rw-r--r-- silos/server/ca.pem BEGIN CERTIFICATE",
		"-rw-r--r-- silos/server/cert.pem BEGIN CERTIFICATE",
		"-rw-r--r-- silos/server/crl.pem BEGIN X509 CRL",
		"-rw------- silos/server/key.pem BEGIN PRIVATE KEY",
		"-rw-r--r-- silos/server/request.pem BEGIN CERTIFICATE REQUEST",
	}, files)
	_, err := tls.LoadX509KeyPair("server/cert.pem", "server/key.pem")
	require.NoError(t, err)
}

func TestTheOperatorDecidesWhatIsCertified(t *testing.T) {
	inTrial(t)
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	greedy, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{
		Subject: pkix.Name{CommonName: "hub", OrganizationalUnit: []string{"server"}}, DNSNames: []string{"hub"},
	}, key)
	require.NoError(t, err)
	forged := slices.Clone(greedy)
	forged[len(forged)-1] ^= 1
	require.NoError(t, create(file{"greedy.pem", requestLabel, greedy}, file{"forged.pem", requestLabel, forged}))

	id := Identity{Silo, "new"}
	requireMistake(t, Sign("ca", "forged.pem", "out", id, time.Hour), "verification failure")
	requireMistake(t, Sign("ca", "server/key.pem", "out", id, time.Hour), "CERTIFICATE REQUEST")
	requireMistake(t, Sign("ca", "greedy.pem", "out", id, 0), "above zero")
	requireMistake(t, Sign("ca", "greedy.pem", "out", id, 3*trialLifetime), "outlasts the CA")
	requireMistake(t, Sign("ca", "greedy.pem", "out", Identity{"admin", "new"}, time.Hour), "choose one of server, silo")
	requireMistake(t, Sign("server", "greedy.pem", "out", id, time.Hour), "ca-key.pem")
	require.NoDirExists(t, "out")

	require.NoError(t, Sign("ca", "greedy.pem", "out", id, time.Hour))
	cert, err := read("out/cert.pem", certLabel, x509.ParseCertificate, "")
	require.NoError(t, err)
	assert.Equal(t, "CN=new,OU=silo", cert.Subject.String())
	assert.Empty(t, cert.DNSNames)
	assert.False(t, cert.IsCA)
	assert.WithinDuration(t, time.Now().Add(time.Hour), cert.NotAfter, time.Minute)
}

func TestNames(t *testing.T) {
	for _, name := range []string{"", "-a", "a.b", "../a", "a b", "a\n", "é", strings.Repeat("a", 65)} {
		requireMistake(t, WriteTrial(filepath.Join(t.TempDir(), "trial"), "hub", []string{name}), "cannot name a silo")
	}
	_, _, err := Trial("hub", []string{"a", "a"})
	requireMistake(t, err, "listed twice")
	_, _, err = Trial("hub.example", []string{"0", "A_b-c", strings.Repeat("a", 64)})
	require.NoError(t, err)
}

func TestNothingIsOverwritten(t *testing.T) {
	inTrial(t)
	key := contents(t, "server/key.pem")
	requireMistake(t, Init("ca", time.Hour), "already exists")
	requireMistake(t, Init("server", time.Hour), "already exists")
	requireMistake(t, Request("server"), "already exists")
	requireMistake(t, Sign("ca", "server/request.pem", "server", Identity{Server, "hub"}, time.Hour), "already exists")
	requireMistake(t, WriteTrial(".", "hub", nil), "already exists")
	require.ErrorIs(t, file{"server/key.pem", keyLabel, nil}.create(), fs.ErrExist, "as when two writers race")
	assert.Equal(t, key, contents(t, "server/key.pem"))
	assert.NoFileExists(t, "server/ca-key.pem")
}

func TestRevocation(t *testing.T) {
	inTrial(t)
	cast, crew := Identity{Silo, "cast"}, Identity{Silo, "crew"}
	refusal := func(dir string) error {
		copyFile(t, "ca/crl.pem", "server/crl.pem")
		server, _ := connect(t, loaded(t, "server").ServerTLS(), loaded(t, dir).ClientTLS("hub"))
		return server.err
	}
	require.NoError(t, refusal("silos/cast"))
	require.NoError(t, Revoke("ca", cast))
	require.ErrorContains(t, refusal("silos/cast"), "was revoked")
	require.NoError(t, refusal("silos/crew"))
	require.NoError(t, Revoke("ca", crew))
	require.ErrorContains(t, refusal("silos/cast"), "was revoked")
	require.ErrorContains(t, refusal("silos/crew"), "was revoked")

	requireMistake(t, Revoke("ca", cast), "no certificate left")
	requireMistake(t, Revoke("ca", Identity{Silo, "hub"}), "no certificate left")
	requireMistake(t, Sign("ca", "silos/cast/request.pem", "again", cast, time.Hour), "was revoked")
	require.NoError(t, Request("again"))
	require.NoError(t, Sign("ca", "again/request.pem", "again", cast, time.Hour))
	require.NoError(t, refusal("again"))

	require.NoError(t, os.Mkdir("ca/crl.pem.lock", 0o700))
	requireMistake(t, Revoke("ca", cast), "under way")
}

func TestLoadRefusesABrokenFolder(t *testing.T) {
	for want, damage := range map[string]func(t *testing.T){
		`crl.pem" is missing`:  func(t *testing.T) { require.NoError(t, os.Remove("server/crl.pem")) },
		`cert.pem" is missing`: func(t *testing.T) { require.NoError(t, os.Remove("server/cert.pem")) },
		"open to other users":  func(t *testing.T) { require.NoError(t, os.Chmod("server/key.pem", 0o640)) },
		"for another key":      func(t *testing.T) { copyFile(t, "silos/cast/cert.pem", "server/cert.pem") },
		"type X509 CRL":        func(t *testing.T) { require.NoError(t, os.Truncate("server/crl.pem", 0)) },
		"exactly one PEM block": func(t *testing.T) {
			require.NoError(t, os.WriteFile("server/crl.pem", slices.Repeat(contents(t, "ca/crl.pem"), 2), 0o600))
		},
		"not a revocation list signed by the CA": func(t *testing.T) {
			require.NoError(t, Init("foreign", time.Hour))
			copyFile(t, "foreign/crl.pem", "server/crl.pem")
		},
		"was revoked": func(t *testing.T) {
			require.NoError(t, Revoke("ca", Identity{Server, "hub"}))
			copyFile(t, "ca/crl.pem", "server/crl.pem")
		},
	} {
		t.Run(want, func(t *testing.T) {
			inTrial(t)
			damage(t)
			_, err := Load("server")
			requireMistake(t, err, want)
		})
	}
}
