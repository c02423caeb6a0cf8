package ckksor

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/multiparty"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

// NewSilo returns the side of a silo that contributes the vector, of p.Words
// words, to one run of [Or]. Its key is made for that run and never stored, and
// it takes each step once, so no ciphertext gets a second share.
func NewSilo(p Params, vector []uint64) (rounds.Responder, error) {
	scheme, err := newScheme(p)
	if err != nil {
		return nil, err
	}
	s := &silo{scheme: scheme, vector: vector, flood: flood}
	return s.responder(), nil
}

type silo struct {
	*scheme
	vector []uint64
	flood  func(r *ring.Ring, share ring.Poly)

	secret, ephemeral *rlwe.SecretKey
	common            multiparty.PublicKeyGenCRP
	encryptor         *rlwe.Encryptor
}

func (s *silo) responder() rounds.Responder {
	steps := []rounds.Step{s.startKeys, s.finishKeys}
	for batch := range s.batches() + 1 {
		steps = append(steps, func(request []byte) ([]byte, error) { return s.stream(batch, request) })
	}
	for i, step := range steps {
		steps[i] = func(request []byte) ([]byte, error) {
			body, due := bytes.CutPrefix(request, stepHeader(i))
			if !due {
				return nil, fmt.Errorf("expected step %d of the CKKS union, and got another step", i)
			}
			return step(body)
		}
	}
	return rounds.Steps(steps...)
}

func (s *silo) startKeys(request []byte) ([]byte, error) {
	seed, agreed := bytes.CutPrefix(request, s.digest())
	if !agreed {
		return nil, errors.New("the server's parameters differ from this silo's")
	}
	if err := checkSize(seed, seedBytes); err != nil {
		return nil, err
	}
	public, relin, err := s.commonPolynomials(seed)
	if err != nil {
		return nil, err
	}
	s.common = public
	s.secret, s.ephemeral = rlwe.NewKeyGenerator(s.ckks).GenSecretKeyNew(), rlwe.NewSecretKey(s.ckks)
	own := s.newKeyShares()
	multiparty.NewPublicKeyGenProtocol(s.ckks).GenShare(s.secret, public, &own.public)
	multiparty.NewRelinearizationKeyGenProtocol(s.ckks).GenShareRoundOne(s.secret, relin, s.ephemeral, &own.relinOne)
	return s.roundOneRows(own).bytes(), nil
}

func (s *silo) finishKeys(request []byte) ([]byte, error) {
	shares := s.newKeyShares()
	if err := s.roundOneRows(shares).read(request); err != nil {
		return nil, err
	}
	key := rlwe.NewPublicKey(s.ckks)
	multiparty.NewPublicKeyGenProtocol(s.ckks).GenPublicKey(shares.public, s.common, key)
	s.encryptor = rlwe.NewEncryptor(s.ckks, key)
	multiparty.NewRelinearizationKeyGenProtocol(s.ckks).GenShareRoundTwo(s.ephemeral, s.secret, shares.relinOne, &shares.relinTwo)
	return s.roundTwoRows(shares).bytes(), nil
}

// stream returns shares for the products of the batch before, followed by the
// ciphertexts of this one.
func (s *silo) stream(batch int, request []byte) ([]byte, error) {
	_, products := s.batch(batch - 1)
	first, fresh := s.batch(batch)
	if err := checkSize(request, products*shareBytes); err != nil {
		return nil, err
	}
	reply := make([]byte, len(request)+fresh*s.ciphertextBytes())
	if err := forEach(products, func(i int) error {
		return s.share(item(reply, i, shareBytes), item(request, i, shareBytes))
	}); err != nil {
		return nil, err
	}
	return reply, forEach(fresh, func(i int) error {
		return s.encrypt(item(reply[len(request):], i, s.ciphertextBytes()), block(s.vector, first+i))
	})
}

func (s *silo) encrypt(reply []byte, block []uint64) error {
	plaintext, err := s.encode(block)
	if err != nil {
		return err
	}
	ciphertext, err := s.encryptor.EncryptNew(plaintext)
	if err != nil {
		return err
	}
	polyRows(s.ckks.RingQ(), ciphertext.Value...).write(reply)
	return nil
}

// share writes this silo's part of a product's decryption, which is a switch to
// the zero key. The request is the half of the product that multiplies the key.
func (s *silo) share(reply, request []byte) error {
	r := s.productRing()
	product := ckks.NewCiphertext(s.ckks, 1, productLevel)
	if err := polyRows(r, product.Value[1]).read(request); err != nil {
		return err
	}
	protocol, err := multiparty.NewKeySwitchProtocol(s.ckks, rlwe.DefaultXe)
	if err != nil {
		return err
	}
	share := protocol.AllocateShare(productLevel)
	protocol.GenShare(s.secret, rlwe.NewSecretKey(s.ckks), product, &share)
	s.flood(r, share.Value)
	polyRows(r, share.Value).write(reply)
	return nil
}

// flood adds to each coefficient an integer uniform in [−2⁶⁵, 2⁶⁵). Lattigo's
// Gaussian sampler has too few random bits a sample to cover such a range.
func flood(r *ring.Ring, share ring.Poly) {
	const sampleBytes, highBits = 9, logFlood - 64
	random := make([]byte, slots*sampleBytes)
	rand.Read(random)
	noise := r.NewPoly()
	for _, row := range polyRows(r, noise) {
		half := bits.Rem64(1<<(highBits-1), 0, row.prime)
		for i := range row.residues {
			sample := item(random, i, sampleBytes)
			high, low := uint64(sample[8])%(1<<highBits), binary.LittleEndian.Uint64(sample)
			row.residues[i] = ring.CRed(bits.Rem64(high, low, row.prime)+row.prime-half, row.prime)
		}
	}
	r.NTT(noise, noise)
	r.Add(share, noise, share)
}
