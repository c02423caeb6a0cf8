package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// The page loads only its own files, and no script on it can turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var safeHeaders = map[string]string{
	"Content-Security-Policy":      contentPolicy,
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
}

// guard passes on only the requests that are addressed to this site, come from
// its own page or from no page, and carry the password if there is one.
func (s *Site) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safeHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !s.answersTo((&url.URL{Host: r.Host}).Hostname()):
			refuse(w, http.StatusMisdirectedRequest, fmt.Errorf("this server does not answer to the name %.80q", r.Host))
		case origins.Check(r) != nil:
			refuse(w, http.StatusForbidden, errors.New("the request comes from another site's page"))
		case !s.admits(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="fedpriv", charset="UTF-8"`)
			refuse(w, http.StatusUnauthorized, errors.New("give the password, with any user name"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo keeps out a page whose own name has been pointed at this machine,
// which a browser would otherwise take for the same site.
func (s *Site) answersTo(host string) bool {
	if s.certificate != nil {
		return s.certificate.Leaf.VerifyHostname(host) == nil
	}
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func (s *Site) admits(r *http.Request) bool {
	_, given, _ := r.BasicAuth()
	// Hashes are all of one length, so the comparison does not reveal the password's.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(s.password))
	return s.password == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
