package web

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/benchmarks/inquiry/inquirytest"
	"github.com/fedpriv/fedpriv/internal/input"
)

// serve starts a site for the run or sweep in dir, on a free port of loopback.
func serve(t testing.TB, dir string, config Config, options inquiry.Options) *Site {
	sweep, err := inquiry.OpenSweep(t.Context(), dir, options)
	require.NoError(t, err)
	config.Addr = "127.0.0.1:0"
	site, err := Listen(config)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error)
	go func() { served <- site.Serve(ctx, sweep, log.New(io.Discard, "", 0)) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-served)
		assert.NoError(t, sweep.Close())
	})
	return site
}

type response struct {
	status int
	header http.Header
	body   string
}

// call sends a request, whose headers are given as name, value, name, value.
func call(client *http.Client, method, url, body string, headers ...string) (response, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	got, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer got.Body.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(got.Body)
	return response{got.StatusCode, got.Header, string(text)}, err
}

func asking(question string) string {
	text, _ := json.Marshal(map[string]string{"question": question})
	return string(text)
}

func TestTheAPIAndItsGuards(t *testing.T) {
	t.Parallel()
	url := serve(t, inquirytest.Train(t), Config{}, inquiry.Options{}).URL()
	client, good := &http.Client{Transport: new(http.Transport)}, asking("who crews ["+inquirytest.Ship+"]")
	defer client.CloseIdleConnections()
	for _, test := range []struct {
		call, body string
		headers    []string
		status     int
		says       string
	}{
		{"GET /", "", nil, 200, "<title>fedpriv"},
		{"GET /main.js", "", nil, 200, "import"},
		{"GET /api.go", "", nil, 404, ""},
		{"GET /api/ask", "", nil, 405, ""},
		{"POST /api/run", "", nil, 200, `"silos":["crews","harbours","trade"]`},
		{"POST /api/ask", good, nil, 200, `"candidates":6,`},
		{"POST /api/ask", good, nil, 200, `\u003cscript\u003e`},
		{"POST /api/ask", `{"question":"who crews [Zinc]","gold":["Zed Hermit"]}`, nil, 200, `"outcome":"never_a_candidate"`},
		{"POST /api/entities", `{"text":"zeph"}`, nil, 200, `["Zéphyr II"]`},
		{"POST /api/questions", `{"outcome":"not_in_graph","skip":1}`, nil, 200, `"questions":[{"question":"who owns [Zéphyr II]"`},
		{"POST /api/leak", `{"topic_id":3}`, nil, 200, "The lists are exact"},

		{"POST /api/ask", "", nil, 400, "the question is empty"},
		{"POST /api/ask", asking(strings.Repeat("why ", 1000)), nil, 400, "shorten it to 2000"},
		{"POST /api/ask", asking(strings.Repeat("why ", 10_000)), nil, 413, "the request is over 16384 bytes"},
		{"POST /api/ask", asking("who crews [Zephir II]"), nil, 400, `"suggestions":[{"entity":"Zéphyr II"`},
		{"POST /api/ask", `{"query":"x"}`, nil, 400, "unknown field"},
		{"POST /api/ask", `[`, nil, 400, "not the JSON object"},
		{"POST /api/ask", `{"top":0}`, nil, 400, "between 1 and 100"},
		{"POST /api/ask", `{"cell":1}`, nil, 400, "cell is 1"},
		{"POST /api/leak", `{"topic_id":-1}`, nil, 400, "topic_id is -1"},
		{"POST /api/questions", `{"outcome":"lost"}`, nil, 400, "choose one of"},

		{"GET /", "", []string{"Host", "LOCALHOST:9"}, 200, ""},
		{"GET /", "", []string{"Host", "[::1]:9"}, 200, ""},
		{"GET /", "", []string{"Host", "rebound.example"}, 421, "does not answer"},
		{"POST /api/ask", good, []string{"Host", "127.0.0.1.rebound.example:80"}, 421, "does not answer"},
		{"POST /api/ask", good, []string{"Origin", url}, 200, ""},
		{"POST /api/ask", good, []string{"Origin", "http://other.example"}, 403, "another site"},
		{"POST /api/ask", good, []string{"Sec-Fetch-Site", "cross-site"}, 403, "another site"},
		{"POST /api/ask", good, []string{"Sec-Fetch-Site", "same-site"}, 403, "another site"},
	} {
		method, path, _ := strings.Cut(test.call, " ")
		got, err := call(client, method, url+path, test.body, test.headers...)
		require.NoError(t, err)
		assert.Equal(t, test.status, got.status, "%s %.60s %v", test.call, test.body, test.headers)
		assert.Contains(t, got.body, test.says)
		assert.Equal(t, contentPolicy, got.header.Get("Content-Security-Policy"))
		if method == http.MethodPost {
			assert.NotContains(t, got.body, `"private"`)
			assert.NotContains(t, got.body, "crewed_by")
		}
	}
}

const password = "correct horse battery"

// protected returns a config with a password and a certificate for the hosts, and a client that trusts it.
func protected(t *testing.T, hosts ...string) (Config, *http.Client) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: hosts, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	certificatePEM, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	roots.AppendCertsFromPEM(certificatePEM)
	config := Config{
		CertFile: written(t, certificatePEM), KeyFile: written(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		PasswordFile: written(t, []byte(password+"\n")),
	}
	return config, &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "ui.example"}}}
}

func written(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestOnlyLoopbackIsServedWithoutTLSAndAPassword(t *testing.T) {
	full, _ := protected(t, "ui.example")
	nameless, _ := protected(t)
	_, err := newSite(full, false)
	require.NoError(t, err)
	for says, configs := range map[string][]Config{
		"open to other machines": {{}, {PasswordFile: full.PasswordFile}, {CertFile: full.CertFile, KeyFile: full.KeyFile}},
		"together":               {{CertFile: full.CertFile, PasswordFile: full.PasswordFile}},
		"not a certificate":      {{CertFile: full.CertFile, KeyFile: nameless.KeyFile, PasswordFile: full.PasswordFile}},
		"names no host":          {nameless},
		"at least 16 characters": {{CertFile: full.CertFile, KeyFile: full.KeyFile, PasswordFile: written(t, []byte(strings.Repeat(" ", 20)))}},
	} {
		for _, config := range configs {
			_, err := newSite(config, false)
			require.ErrorContains(t, err, says)
			assert.True(t, input.Is(err))
		}
	}
	for _, everywhere := range []string{"", ":0", "0.0.0.0:0", "[::]:0"} {
		_, err := Listen(Config{Addr: everywhere})
		require.ErrorContains(t, err, "open to other machines")
	}
}

func TestAProtectedSiteWantsItsNameAndItsPassword(t *testing.T) {
	t.Parallel()
	config, client := protected(t, "ui.example")
	site := serve(t, inquirytest.Train(t, "qa-epochs=1"), config, inquiry.Options{ShowPrivate: true})
	assert.Regexp(t, `^https://ui\.example:\d+$`, site.URL())
	for _, test := range []struct {
		scheme, user, host string
		status             int
	}{
		{"https", "anyone:" + password + "@", "ui.example", 200},
		{"https", "", "ui.example", 401},
		{"https", "anyone:@", "ui.example", 401},
		{"https", "anyone:" + password + "x@", "ui.example", 401},
		{"https", "anyone:" + password + "@", "other.example", 421},
		{"http", "anyone:" + password + "@", "ui.example", 400},
	} {
		for method, path := range map[string]string{"GET": "/", "POST": "/api/run"} {
			url := test.scheme + "://" + strings.ReplaceAll(test.user, " ", "%20") + site.Addr().String() + path
			got, err := call(client, method, url, "", "Host", test.host)
			require.NoError(t, err)
			assert.Equal(t, test.status, got.status, "%v %s", test, path)
		}
	}
}
