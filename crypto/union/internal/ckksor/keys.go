package ckksor

import (
	"crypto/sha256"
	"fmt"

	"github.com/tuneinsight/lattigo/v6/multiparty"
	"github.com/tuneinsight/lattigo/v6/utils/sampling"
)

const seedBytes = 32

// digest stands for the Params in the first request.
func (p Params) digest() []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "fedpriv ckks or v1 %d %d %q", p.Silos, p.Words, p.Meaning))
	return sum[:]
}

// keyShares are one silo's contributions to the collective keys, or their sum.
// The relinearisation key takes two rounds.
type keyShares struct {
	public             multiparty.PublicKeyGenShare
	relinOne, relinTwo multiparty.RelinearizationKeyGenShare
}

func (s *scheme) newKeyShares() keyShares {
	_, one, two := multiparty.NewRelinearizationKeyGenProtocol(s.ckks).AllocateShare()
	return keyShares{multiparty.NewPublicKeyGenProtocol(s.ckks).AllocateShare(), one, two}
}

func (s *scheme) roundOneRows(shares keyShares) rows {
	return append(s.keyRows(shares.public.Value), s.gadgetRows(shares.relinOne.GadgetCiphertext)...)
}

func (s *scheme) roundTwoRows(shares keyShares) rows {
	return s.gadgetRows(shares.relinTwo.GadgetCiphertext)
}

// commonPolynomials expands the server's seed into the keys' uniform halves.
func (s *scheme) commonPolynomials(seed []byte) (public multiparty.PublicKeyGenCRP, relin multiparty.RelinearizationKeyGenCRP, err error) {
	stream, err := sampling.NewKeyedPRNG(seed)
	if err != nil {
		return public, relin, err
	}
	public = multiparty.NewPublicKeyGenProtocol(s.ckks).SampleCRP(stream)
	relin = multiparty.NewRelinearizationKeyGenProtocol(s.ckks).SampleCRP(stream)
	return public, relin, nil
}
