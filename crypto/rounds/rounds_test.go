package rounds_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

func Example() {
	shout := func(request []byte) ([]byte, error) { return bytes.ToUpper(request), nil }
	exchange := rounds.Local(rounds.Steps(shout), rounds.Steps(shout))
	replies, err := exchange.Broadcast(2, []byte("hello"))
	fmt.Printf("%s %v\n", replies, err)
	_, err = exchange([][]byte{nil, []byte("again")})
	fmt.Println(err)
	// Output:
	// [HELLO HELLO] <nil>
	// silo 1: got a request after the protocol's last step
}

func replying(reply []byte) rounds.Step {
	return func([]byte) ([]byte, error) { return reply, nil }
}

func TestStepsRunInOrderAndStopAtAnError(t *testing.T) {
	refusal, calls := errors.New("refused"), 0
	refuse := func([]byte) ([]byte, error) { calls++; return nil, refusal }
	silo := rounds.Steps(replying([]byte{0}), replying([]byte{1}), refuse, replying(nil))
	for i := range byte(2) {
		reply, err := silo.Respond(nil)
		require.NoError(t, err)
		assert.Equal(t, []byte{i}, reply)
	}
	for range 2 {
		_, err := silo.Respond(nil)
		require.ErrorIs(t, err, refusal)
	}
	assert.Equal(t, 1, calls)
}

func TestLocalActsLikeANetwork(t *testing.T) {
	full, over := make([]byte, rounds.MaxMessage), make([]byte, rounds.MaxMessage+1)
	_, err := rounds.Local(rounds.Steps(replying(full))).Broadcast(1, full)
	require.NoError(t, err)
	_, err = rounds.Local(rounds.Steps(replying(nil))).Broadcast(1, over)
	require.ErrorContains(t, err, "the request has")
	_, err = rounds.Local(rounds.Steps(replying(over))).Broadcast(1, []byte{1})
	require.ErrorContains(t, err, "the reply has")
	_, err = rounds.Local().Broadcast(1, []byte{1})
	require.ErrorContains(t, err, "1 requests for 0 silos")

	request := []byte{1}
	_, err = rounds.Local(rounds.Steps(func(own []byte) ([]byte, error) { clear(own); return nil, nil })).Broadcast(1, request)
	require.NoError(t, err)
	assert.Equal(t, []byte{1}, request)
}

func TestBroadcastCountsTheReplies(t *testing.T) {
	lossy := rounds.Exchange(func(requests [][]byte) ([][]byte, error) { return requests[1:], nil })
	_, err := lossy.Broadcast(3, []byte{1})
	require.ErrorContains(t, err, "2 replies from 3 silos")
}
