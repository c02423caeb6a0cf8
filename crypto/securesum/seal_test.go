package securesum

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABoxOpensOnceAndOnlyAsAddressed(t *testing.T) {
	f := newFederation(t, 3)
	sessions, message := f.agreed(t), []byte("between two silos")
	box, err := sessions[0].Seal("silo1", "note", message)
	require.NoError(t, err)
	assert.Len(t, box, len(message)+SealOverhead)
	assert.False(t, bytes.Contains(box, message))

	for name, c := range map[string]struct {
		reader      *Session
		from, label string
	}{
		"another reader":  {sessions[2], "silo0", "note"},
		"another sender":  {sessions[1], "silo2", "note"},
		"another label":   {sessions[1], "silo0", "other"},
		"reflected":       {sessions[0], "silo1", "note"},
		"another session": {f.agreed(t)[1], "silo0", "note"},
	} {
		_, err := c.reader.Open(c.from, c.label, box)
		require.ErrorContains(t, err, "altered or misdelivered", name)
	}

	opened, err := sessions[1].Open("silo0", "note", box)
	require.NoError(t, err)
	assert.Equal(t, message, opened)
	_, err = sessions[1].Open("silo0", "note", box)
	require.ErrorContains(t, err, "already used")
}

func TestALabelSealsOnceForEachPeer(t *testing.T) {
	session := newFederation(t, 3).agreed(t)[0]
	for _, to := range []string{"silo1", "silo2"} {
		_, err := session.Seal(to, "note", nil)
		require.NoError(t, err)
		_, err = session.Seal(to, "note", nil)
		require.ErrorContains(t, err, "already used")
	}
	for _, to := range []string{"silo0", "stranger"} {
		_, err := session.Seal(to, "note", nil)
		require.ErrorContains(t, err, "not another silo")
	}
}

func TestAnAlteredBoxIsRefused(t *testing.T) {
	sessions := newFederation(t, 2).agreed(t)
	for label, alter := range map[string]func([]byte) []byte{
		"flipped": func(box []byte) []byte { box[0] ^= 1; return box },
		"emptied": func([]byte) []byte { return nil },
	} {
		box, err := sessions[0].Seal("silo1", label, []byte("text"))
		require.NoError(t, err)
		_, err = sessions[1].Open("silo0", label, alter(box))
		require.ErrorContains(t, err, "altered", label)
	}
}
