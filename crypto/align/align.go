package align

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/internal/input"
)

const maxNames = 1 << 26 // in one silo

// batchNames is the most points in one message. Tests lower it.
var batchNames = 1 << 18

// Params are the public facts that the server needs.
type Params struct {
	Silos int
}

func (p Params) validate() error {
	return input.Range("the number of silos", p.Silos, 1, securesum.MaxSilos)
}

// Align lets every silo learn its own names' pseudonyms.
//
// The silos form a ring. In a lap, each sends a batch of blinded names to the
// next, and all batches move on together until they are home, in one round more
// than there are silos. One lap carries 262,144 names from each.
func Align(p Params, exchange rounds.Exchange) error {
	if err := p.validate(); err != nil {
		return err
	}
	for lap := 0; lap <= maxNames/batchNames; lap++ {
		boxes, more := make([][]byte, p.Silos), false
		for hop := range p.Silos + 1 {
			requests := make([][]byte, p.Silos)
			for silo, box := range boxes {
				requests[(silo+1)%p.Silos] = append(append([]byte{alignRequest}, p.header(lap*(p.Silos+1)+hop)...), box...)
			}
			var err error
			if boxes, err = ask(exchange, requests); err != nil {
				return fmt.Errorf("aligning entities: %w", err)
			}
		}
		// The last reply of a lap says whether the silo has names left.
		for silo, reply := range boxes {
			if len(reply) != 1 || reply[0] > 1 {
				return fmt.Errorf("aligning entities: silo %d did not say whether it is done", silo)
			}
			more = more || reply[0] == 1
		}
		if !more {
			return nil
		}
	}
	return fmt.Errorf("aligning entities: a silo claims more than %d names", maxNames)
}

// header names a step, and the size of the ring that it belongs to.
func (p Params) header(step int) []byte {
	return binary.BigEndian.AppendUint32([]byte{byte(p.Silos)}, uint32(step))
}

// ask runs one round and checks that it has a reply for each request.
func ask(exchange rounds.Exchange, requests [][]byte) ([][]byte, error) {
	replies, err := exchange(requests)
	if err == nil && len(replies) != len(requests) {
		return nil, fmt.Errorf("got %d replies from %d silos", len(replies), len(requests))
	}
	return replies, err
}

func (s *Silo) params() Params { return Params{Silos: len(s.session.Roster().Silos)} }

// align takes the step that is due. A silo that is done goes on serving the
// laps that its peers still need.
func (s *Silo) align(request []byte) ([]byte, error) {
	p := s.params()
	box, due := bytes.CutPrefix(request, p.header(s.step))
	hop := s.step % (p.Silos + 1)
	if !due || hop == 0 && len(box) > 0 {
		return nil, fmt.Errorf("expected step %d of aligning %d silos, and got another request", s.step, p.Silos)
	}
	defer func() { s.step++ }()

	if hop == 0 {
		left := s.names[len(s.pseudonyms):]
		away, points := blind(left[:min(len(left), batchNames)])
		s.away = away
		return s.send(points)
	}
	points, err := s.receive(box)
	if err != nil {
		return nil, err
	}
	if hop == p.Silos {
		return s.finishLap(points)
	}
	if err := s.spend("names of peers", &s.spent.PeerNames, s.limits.PeerNames, len(points)/pointBytes); err != nil {
		return nil, err
	}
	if points, err = evaluate(s.key, points); err != nil {
		return nil, err
	}
	return s.send(points)
}

// finishLap takes the silo's own points home, and says whether it has more.
func (s *Silo) finishLap(points []byte) ([]byte, error) {
	pseudonyms, err := s.away.finish(s.key, points)
	if err != nil {
		return nil, err
	}
	s.pseudonyms, s.away = append(s.pseudonyms, pseudonyms...), blinding{}
	if len(s.pseudonyms) < len(s.names) {
		return []byte{1}, nil
	}
	if !s.aligned() {
		s.nameOf = make(map[string]string, len(s.names))
		for i, pseudonym := range s.pseudonyms {
			s.nameOf[pseudonym] = s.names[i]
		}
	}
	return []byte{0}, nil
}

// send seals points for the next silo's next step.
func (s *Silo) send(points []byte) ([]byte, error) {
	silos := s.session.Roster().Silos
	if len(silos) == 1 {
		s.kept = points
		return nil, nil
	}
	return s.session.Seal(silos[(s.session.Self()+1)%len(silos)], boxLabel(s.step+1), points)
}

// receive opens what the silo before sealed for this step.
func (s *Silo) receive(box []byte) ([]byte, error) {
	silos := s.session.Roster().Silos
	if len(silos) > 1 {
		return s.session.Open(silos[(s.session.Self()+len(silos)-1)%len(silos)], boxLabel(s.step), box)
	}
	if len(box) > 0 {
		return nil, errors.New("got a peer's points, but there are no peers")
	}
	return s.kept, nil
}

func boxLabel(step int) string { return fmt.Sprint("align step ", step) }
