package dp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
)

func TestEverySeedBitCounts(t *testing.T) {
	seen := map[Secret]bool{SecretFromSeed(0): true}
	for bit := range 64 {
		seen[SecretFromSeed(1<<bit)] = true
	}
	assert.Len(t, seen, 65)
}

func TestKeysDiffer(t *testing.T) {
	s := SecretFromSeed(1)
	keys := []Secret{
		{}, NewSecret(), NewSecret(), s, s.child("rand"), SecretFromSeed(2).Derive("a"),
		s.Derive(), s.Derive(""), s.Derive("", ""), s.Derive("rand"), s.Derive("a"), s.Derive("ab"),
		s.Derive("a", "b"), s.Derive("b", "a"), s.Derive("a\x00b"), s.Derive("a").Derive("b"),
	}
	for i, key := range keys {
		assert.NotContains(t, keys[:i], key, "key %d", i)
	}
}

// The expected key comes from Python's hmac module.
func TestDerivedKeyIsStable(t *testing.T) {
	text, err := SecretFromSeed(1).Derive("silo", "cast").MarshalText()
	require.NoError(t, err)
	assert.Equal(t, "6a291384c0447e93a6269388abc962279d37f1c1fd4bdbf56774d01647ae4391", string(text))
}

func TestRandFollowsTheSecret(t *testing.T) {
	s := SecretFromSeed(1)
	shuffle := s.Rand().Perm(50)
	assert.Equal(t, shuffle, s.Rand().Perm(50))
	assert.NotEqual(t, shuffle, s.Derive().Rand().Perm(50))
}

func TestSecretSurvivesJSON(t *testing.T) {
	secret := NewSecret()
	stored, err := json.Marshal(secret)
	require.NoError(t, err)
	var loaded Secret
	require.NoError(t, json.Unmarshal(stored, &loaded))
	assert.Equal(t, secret, loaded)
}

func TestMalformedSecretIsRefused(t *testing.T) {
	short := strings.Repeat("ab", 31)
	for _, text := range []string{"", short, short + "a", short + "zz", short + "aba", short + "abab"} {
		s := SecretFromSeed(1)
		assert.True(t, input.Is(s.UnmarshalText([]byte(text))), "%q", text)
		assert.Equal(t, SecretFromSeed(1), s)
	}
}

func TestPrintingHidesTheSecret(t *testing.T) {
	s := NewSecret()
	for format := range strings.FieldsSeq("%v %+v %#v %s %q %x %X %d %b %o %c %U %t %f %e %80.3v") {
		assert.Equal(t, "[secret]", fmt.Sprintf(format, s), format)
		assert.Equal(t, "[secret]", fmt.Sprintf(format, &s), format)
	}
	assert.Equal(t, "{[secret]}", fmt.Sprint(struct{ Key Secret }{s}))
}
