package certs

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSignaturesThatAreRefused(t *testing.T) {
	a, message := testAuthority(t), []byte("message")
	revoked := enrolled(t, a, Silo, "cast")
	require.NoError(t, a.revoke(revoked.cert))
	cast, crew := enrolled(t, a, Silo, "cast"), enrolled(t, a, Silo, "crew")
	sign := func(c *Credentials, purpose string) []byte {
		signature, err := c.Sign(purpose, message)
		require.NoError(t, err)
		return signature
	}
	require.NoError(t, crew.Verify("cast", "test", message, sign(cast, "test")))
	require.Error(t, crew.Verify("", "test", message, sign(cast, "test")))

	for name, c := range map[string]struct {
		signature []byte
		want      string
	}{
		"another purpose":      {sign(cast, "other"), "did not sign"},
		"made as TLS signs":    {slices.Concat(ed25519.Sign(cast.key, message), cast.cert.Raw), "did not sign"},
		"borrowed certificate": {sign(&Credentials{cert: cast.cert, key: crew.key}, "test"), "did not sign"},
		"another silo":         {sign(crew, "test"), "wrong name"},
		"the server":           {sign(enrolled(t, a, Server, "cast"), "test"), "wrong role"},
		"the CA itself":        {sign(&Credentials{cert: a.ca, key: a.key}, "test"), "no valid role"},
		"foreign CA":           {sign(enrolled(t, testAuthority(t), Silo, "cast"), "test"), "not from this federation's CA"},
		"revoked":              {sign(revoked, "test"), "was revoked"},
		"empty":                {nil, "cut short"},
	} {
		require.ErrorContains(t, crew.Verify("cast", "test", message, c.signature), c.want, name)
	}
	assert.False(t, ed25519.Verify(cast.key.Public().(ed25519.PublicKey), message, sign(cast, "test")[:ed25519.SignatureSize]))
}

func TestCredentialsPrintNoKey(t *testing.T) {
	c := enrolled(t, testAuthority(t), Silo, "cast")
	assert.Equal(t, `credentials of silo "cast", credentials of silo "cast"`, fmt.Sprintf("%+v, %#v", c, *c))
}

func FuzzVerify(f *testing.F) {
	c := enrolled(f, testAuthority(f), Silo, "cast")
	genuine, err := c.Sign("test", nil)
	require.NoError(f, err)
	// Each fuzzing process has its own keys, so the inputs are edits, not signatures.
	f.Add(uint16(0), uint16(0), []byte{})
	f.Add(uint16(100), uint16(9999), []byte{})
	f.Add(uint16(200), uint16(1), []byte{0})
	f.Add(uint16(9999), uint16(0), []byte{0})
	f.Fuzz(func(t *testing.T, at, cut uint16, insert []byte) {
		from, to := min(int(at), len(genuine)), min(int(at)+int(cut), len(genuine))
		signature := slices.Concat(genuine[:from], insert, genuine[to:])
		assert.Equal(t, bytes.Equal(signature, genuine), c.Verify("cast", "test", nil, signature) == nil)
	})
}
