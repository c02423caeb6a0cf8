package ckksor

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

// MaxSilos is the most silos that a tree of three levels multiplies.
const MaxSilos = 8

const (
	logSlots   = 14
	slots      = 1 << logSlots // in a ciphertext; also the ring's degree
	blockWords = slots / 64    // a block is the part of a vector that one ciphertext holds

	logScale     = 78 // two primes, which each level of the tree uses up
	productLevel = 1  // two primes are left at the tree's root
	logFlood     = 66
)

// Params are the public facts of a run, on which all parties must agree.
type Params struct {
	Silos   int    // from 1 to MaxSilos
	Words   int    // the length of the vectors
	Meaning string // what the bits stand for; silos refuse a server that names another
}

func (p Params) blocks() int { return (p.Words + blockWords - 1) / blockWords }

// block returns the i-th block of a vector. The last may be short.
func block(vector []uint64, i int) []uint64 {
	return vector[i*blockWords : min((i+1)*blockWords, len(vector))]
}

// Distance bounds the statistical distance, over a whole run, between what the
// server decrypts and values that depend on the OR alone.
func Distance(p Params) float64 {
	return float64(p.blocks()) * slots * errorDeviation(p.Silos) / (1 << logFlood)
}

// errorDeviation is the standard deviation of a coefficient of a product's
// error when no bit is set, which is the worst case.
func errorDeviation(silos int) float64 {
	return math.Sqrt(float64((2*silos-1)*slots*silos) / 9)
}

// A scheme holds what the server and the silos both derive from Params.
type scheme struct {
	Params
	ckks ckks.Parameters
	// wide has two more primes. It serves encoding, and no key is made in it.
	wide    ckks.Parameters
	encoder *ckks.Encoder
	scale   rlwe.Scale // of a fresh ciphertext
}

// newScheme picks the moduli. The deepest tree needs 394 bits, and lattigo's
// table for 128-bit security allows 438 at this degree.
func newScheme(p Params) (*scheme, error) {
	large, err := primesBelow(8*residueBytes, 4)
	if err != nil {
		return nil, err
	}
	depth := bits.Len(uint(p.Silos - 1))
	small, err := primesBelow(logScale/2, 2*depth+2)
	if err != nil {
		return nil, err
	}
	s := &scheme{Params: p}
	literal := ckks.ParametersLiteral{
		LogN:            logSlots,
		Q:               slices.Concat(large[:2], small[:2*depth]),
		P:               large[2:],
		LogDefaultScale: logScale,
		RingType:        ring.ConjugateInvariant,
	}
	if s.ckks, err = ckks.NewParametersFromLiteral(literal); err != nil {
		return nil, err
	}
	literal.Q, literal.P = slices.Concat(large[:2], small), nil
	if s.wide, err = ckks.NewParametersFromLiteral(literal); err != nil {
		return nil, err
	}
	s.encoder = ckks.NewEncoder(s.wide, 53)
	s.scale = rlwe.NewScale(math.Exp2(3 * logRoughScale)).Div(rlwe.NewScale(small[2*depth])).Div(rlwe.NewScale(small[2*depth+1]))
	return s, nil
}

// primesBelow returns the largest primes under 2^logSize that suit the ring.
func primesBelow(logSize uint64, count int) ([]uint64, error) {
	primes := ring.NewNTTFriendlyPrimesGenerator(logSize, 4*slots)
	return primes.NextDownstreamPrimes(count)
}

// productRing is the ring of products and decryption shares.
func (s *scheme) productRing() *ring.Ring { return s.ckks.RingQ().AtLevel(productLevel) }

// shareBytes is the size of a decryption share, and of the request for one.
const shareBytes = (productLevel + 1) * rowBytes

func (s *scheme) ciphertextBytes() int { return 2 * s.ckks.QCount() * rowBytes }

// batchSize is how many blocks' ciphertexts and shares fit in one reply.
func (s *scheme) batchSize() int { return rounds.MaxMessage / (s.ciphertextBytes() + shareBytes) }

func (s *scheme) batches() int { return (s.blocks() + s.batchSize() - 1) / s.batchSize() }

// batch returns the first block of the i-th batch and how many it has. Batches
// before the first and after the last are empty.
func (s *scheme) batch(i int) (first, count int) {
	if i < 0 {
		return 0, 0
	}
	first = min(i*s.batchSize(), s.blocks())
	return first, min(s.batchSize(), s.blocks()-first)
}
