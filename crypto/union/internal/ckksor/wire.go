package ckksor

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/ring/ringqp"

	"github.com/fedpriv/fedpriv/internal/parallel"
)

// Messages are bare residues, whose number both sides know. Lattigo's own
// format lets the sender choose shapes and allocations, and is 60% larger.
const (
	residueBytes = 5
	rowBytes     = slots * residueBytes
)

// stepHeader starts every request, so that none can stand in for another.
func stepHeader(step int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(step)) }

// A row is a polynomial's coefficients modulo one prime.
type row struct {
	prime    uint64
	residues []uint64
}

// rows are a view of polynomials, through which they are sent and received.
type rows []row

func polyRows(r *ring.Ring, polys ...ring.Poly) (view rows) {
	for _, poly := range polys {
		for i, residues := range poly.Coeffs {
			view = append(view, row{r.SubRings[i].Modulus, residues})
		}
	}
	return view
}

func (s *scheme) keyRows(poly ringqp.Poly) rows {
	return append(polyRows(s.ckks.RingQ(), poly.Q), polyRows(s.ckks.RingP(), poly.P)...)
}

func (s *scheme) gadgetRows(gadget rlwe.GadgetCiphertext) (view rows) {
	for _, vector := range slices.Concat(gadget.Value...) {
		for _, poly := range vector {
			view = append(view, s.keyRows(poly)...)
		}
	}
	return view
}

func (view rows) bytes() []byte {
	message := make([]byte, len(view)*rowBytes)
	view.write(message)
	return message
}

func (view rows) write(message []byte) {
	for _, row := range view {
		for _, residue := range row.residues {
			if residue >= row.prime { // lattigo reduces lazily
				residue %= row.prime
			}
			binary.LittleEndian.PutUint32(message, uint32(residue))
			message[4] = byte(residue >> 32)
			message = message[residueBytes:]
		}
	}
}

func (view rows) read(message []byte) error {
	if err := checkSize(message, len(view)*rowBytes); err != nil {
		return err
	}
	for _, row := range view {
		for i := range row.residues {
			row.residues[i] = uint64(binary.LittleEndian.Uint32(message)) | uint64(message[4])<<32
			if row.residues[i] >= row.prime {
				return errors.New("a coefficient is not below its modulus")
			}
			message = message[residueBytes:]
		}
	}
	return nil
}

func checkSize(message []byte, want int) error {
	if len(message) != want {
		return fmt.Errorf("the message has %d bytes, not %d", len(message), want)
	}
	return nil
}

// item returns the i-th of a message's items of equal size.
func item(message []byte, i, size int) []byte { return message[i*size : (i+1)*size] }

// forEach runs body on all cores and returns the error of the least i.
func forEach(n int, body func(i int) error) error {
	errs := make([]error, n)
	parallel.For(n, func(i int) { errs[i] = body(i) })
	return cmp.Or(errs...)
}
