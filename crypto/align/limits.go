package align

import (
	"errors"
	"fmt"
	"math"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Limits cap what a silo answers over the life of its share. Zero allows none.
// A request that would pass a cap is refused whole.
type Limits struct {
	Lookups   int `json:"lookups"`    // names that the server turns into pseudonyms
	Resolves  int `json:"resolves"`   // pseudonyms that the server asks about, known here or not
	PeerNames int `json:"peer_names"` // names that the other silos align, all together
}

// Counts say how much of each of the [Limits] is spent.
type Counts Limits

// ErrLimit means that a silo refused a request because of its [Limits].
var ErrLimit = errors.New("the silo's limit is reached")

func (l Limits) validate(kind string) error {
	return errors.Join(
		input.Range("the "+kind+" of lookups", l.Lookups, 0, math.MaxInt),
		input.Range("the "+kind+" of resolves", l.Resolves, 0, math.MaxInt),
		input.Range("the "+kind+" of peers' names", l.PeerNames, 0, math.MaxInt),
	)
}

// Account makes the limits outlast the process, and must come before the first
// request. The silo counts on from spent, and hands record the new totals before
// it answers a request that adds to them. If record fails, the request is
// refused. Record must not call the silo.
func (s *Silo) Account(spent Counts, record func(Counts) error) error {
	if err := Limits(spent).validate("stored count"); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spent != (Counts{}) {
		return errors.New("the silo has already begun to count")
	}
	s.spent, s.record = spent, record
	return nil
}

// Spent returns the counts so far.
func (s *Silo) Spent() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spent
}

// spend adds n to count, which is a field of s.spent.
func (s *Silo) spend(what string, count *int, limit, n int) error {
	if n > limit-*count {
		return fmt.Errorf("%w: %d more %s were asked for, with %d of %d spent", ErrLimit, n, what, *count, limit)
	}
	*count += n
	if s.record == nil {
		return nil
	}
	if err := s.record(s.spent); err != nil {
		return fmt.Errorf("recording the count of %s: %w", what, err)
	}
	return nil
}
