package fed

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// This file is how a View stores secure fusion: the server's messages, each
// after its length, and in the server's View each followed by the sum that it got.

// A Round is one batch of secure fusion, as one party saw it.
type Round struct {
	qa.Queries
	// Pushes is nil if the batch was only scored.
	Pushes []qa.Push

	// Products and Gradient are the sums, which a silo never sees.
	qa.Products
	Gradient matrix.Matrix
}

// A Tally says how much of secure fusion a View holds.
type Tally struct {
	Format int `json:"format"`
	Rounds int `json:"rounds"`
	Kept   int `json:"kept"`
	// Missed counts the rounds that were dropped although they had a new topic.
	Missed int   `json:"missed"`
	Bytes  int64 `json:"bytes"`

	topics  map[int32]bool // of the kept rounds
	keeping bool           // the current round
}

const (
	roundsFile   = "rounds.bin"
	roundsFormat = 1
)

// A roundLimits says at what size of its file a View stops keeping rounds
// that only repeat topics, and at what size it stops keeping any.
type roundLimits struct{ repeats, all int64 }

// Later epochs give the server new equations, but a silo much the same lists again.
var serverLimits, siloLimits = roundLimits{256 << 20, 512 << 20}, roundLimits{32 << 20, 256 << 20}

// keepRound stores a message of secure fusion and the sum, if any, that answered
// it. A round is kept whole or not at all, and a finished run is left as it is.
func (v *View) keepRound(limits roundLimits, m *wire.Message, sum []float32) error {
	if v.Plan.Answering {
		return nil
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if v.Secure == nil {
		v.Secure, flags = &Tally{Format: roundsFormat, topics: map[int32]bool{}}, flags|os.O_TRUNC // of an attempt that broke off
	}
	if queries := m.GetQueries(); queries != nil {
		v.Secure.begin(limits, queries.Topics)
	}
	if !v.Secure.keeping {
		return nil
	}
	messages := []*wire.Message{m}
	if sum != nil {
		messages = append(messages, &wire.Message{Body: &wire.Message_Rows{Rows: &wire.Rows{Values: sum}}})
	}
	file, err := os.OpenFile(v.path(roundsFile), flags, 0o600)
	if err != nil {
		return err
	}
	for _, m := range messages {
		n, errWrite := protodelim.MarshalTo(file, m)
		v.Secure.Bytes, err = v.Secure.Bytes+int64(n), cmp.Or(err, errWrite)
	}
	return cmp.Or(err, file.Close())
}

func (t *Tally) begin(limits roundLimits, topics []int32) {
	t.Rounds++
	novel := slices.ContainsFunc(topics, func(topic int32) bool { return !t.topics[topic] })
	if t.keeping = t.Bytes < limits.repeats || novel && t.Bytes < limits.all; t.keeping {
		t.Kept++
		for _, topic := range topics {
			t.topics[topic] = true
		}
	} else if novel {
		t.Missed++
	}
}

// Rounds returns what the View kept of secure fusion, in order.
func (v *View) Rounds() ([]Round, error) {
	if v.Secure == nil {
		return nil, input.Errorf("%s holds no messages of secure fusion; train again with fusion secure", v.dir)
	}
	path := v.path(roundsFile)
	if err := store.CheckFormat(path, v.Secure.Format, roundsFormat); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	var rounds []Round
	for reader := bufio.NewReader(file); ; {
		m := new(wire.Message)
		err := protodelim.UnmarshalOptions{MaxSize: v.Secure.Bytes}.UnmarshalFrom(reader, m)
		if errors.Is(err, io.EOF) && len(rounds) == v.Secure.Kept {
			return rounds, nil
		}
		if err == nil {
			rounds, err = v.replay(rounds, m)
		}
		if err != nil {
			return nil, input.Errorf("%s is damaged at round %d (%v); train again", path, len(rounds), err)
		}
	}
}

// replay adds a stored message to the rounds.
func (v *View) replay(rounds []Round, m *wire.Message) (_ []Round, err error) {
	entities, width := v.Entities.Len(), v.Plan.QA.Hidden2
	if m.GetQueries() != nil {
		q, err := queriesOf(m.GetQueries(), width, entities)
		return append(rounds, Round{Queries: q}), err
	}
	if len(rounds) == 0 {
		return nil, errMisshapen
	}
	last, sum := &rounds[len(rounds)-1], m.GetRows().GetValues()
	n, dots := len(last.Topics), dotCount(last.Queries, entities)
	switch {
	case m.GetPushes() != nil:
		last.Pushes, err = pushesOf(m.GetPushes(), n, entities)
	case last.Pushes == nil && len(sum) == dots+n && finite(sum):
		last.Products = qa.Products{Dots: sum[:dots], Squares: sum[dots:]}
	case last.Pushes != nil && len(sum) == n*width+1 && finite(sum):
		last.Gradient = matrix.Matrix{Rows: n, Cols: width, Data: sum[:n*width]}
	default:
		err = errMisshapen
	}
	return rounds, err
}
