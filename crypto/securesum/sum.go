package securesum

import (
	"errors"
	"fmt"
	"math"
)

// A Format is a fixed-point encoding in which [MaxSilos] values add exactly.
type Format int

const (
	// Unit holds |v| ≤ 1 to the nearest 2⁻²⁴, in 4 bytes.
	Unit Format = iota
	// Wide holds |v| ≤ 2²⁰ to the nearest 2⁻³⁶, in 8 bytes.
	Wide
)

// In each encoding MaxSilos·limit·scale is a quarter of the ring.
type encoding struct {
	ring
	limit, scale float64
}

func (f Format) encoding() (encoding, error) {
	switch f {
	case Unit:
		return encoding{ring32, 1, 1 << 24}, nil
	case Wide:
		return encoding{ring64, 1 << 20, 1 << 36}, nil
	}
	return encoding{}, fmt.Errorf("there is no fixed-point format %d", f)
}

// Contribute returns values in fixed point and masked, for [Sum]. Every silo
// must use the same label, length and format, and a label works once. Cut a
// vector that is too long for one message into parts, with a label for each.
func (s *Session) Contribute(label string, values []float32, format Format) ([]byte, error) {
	e, err := format.encoding()
	if err != nil {
		return nil, err
	}
	words := make([]byte, e.size*len(values))
	for i, value := range values {
		if !(math.Abs(float64(value)) <= e.limit) {
			// The server may be shown this error, so it names neither value nor place.
			return nil, fmt.Errorf("secure sum %q: a value is NaN or beyond ±%.0f", label, e.limit)
		}
		e.set(words, i, int64(math.RoundToEven(float64(value)*e.scale)))
	}
	if err := s.maskRing(label, e.ring, words); err != nil {
		return nil, err
	}
	return words, nil
}

// Sum sets dst to the sum of the contributions, one from every silo.
//
// It refuses a total that so many values could not reach. Masks that fail to
// cancel escape that check with a chance of about len(contributions)/128 for
// each value, so it guards long vectors well and short ones poorly.
func Sum(dst []float32, contributions [][]byte, format Format) error {
	e, err := format.encoding()
	if err != nil {
		return err
	}
	if len(contributions) < 1 || len(contributions) > MaxSilos {
		return fmt.Errorf("secure sum: got %d contributions; it takes 1 to %d", len(contributions), MaxSilos)
	}
	total := make([]byte, e.size*len(dst))
	for silo, words := range contributions {
		if len(words) != len(total) {
			return fmt.Errorf("secure sum: silo %d sent %d bytes, not %d", silo, len(words), len(total))
		}
		e.add(total, words, false)
	}
	reach, step := float64(len(contributions))*e.limit, 1/e.scale
	for i := range dst {
		sum := float64(e.get(total, i)) * step
		if math.Abs(sum) > reach {
			return errors.New("secure sum: the masks did not cancel; a contribution is missing, damaged or from another round")
		}
		dst[i] = float32(sum)
	}
	return nil
}
