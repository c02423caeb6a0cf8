package ckksor

import (
	"crypto/rand"
	"fmt"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/multiparty"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

// Or returns the OR of the silos' vectors.
func Or(p Params, exchange rounds.Exchange) ([]uint64, error) {
	scheme, err := newScheme(p)
	if err != nil {
		return nil, err
	}
	s := server{scheme: scheme, exchange: exchange}
	vector := make([]uint64, p.Words)
	if err := s.run(func(i int, product *rlwe.Plaintext) error { return s.decode(product, block(vector, i)) }); err != nil {
		return nil, err
	}
	return vector, nil
}

type server struct {
	*scheme
	exchange  rounds.Exchange
	next      int // the step that is due
	evaluator *ckks.Evaluator
}

// run hands each block's decrypted product to use, several at a time.
func (s *server) run(use func(block int, product *rlwe.Plaintext) error) error {
	if err := s.makeKeys(); err != nil {
		return err
	}
	var products []*rlwe.Ciphertext // of the batch before
	for batch := range s.batches() + 1 {
		first, fresh := s.batch(batch)
		var halves rows
		for _, product := range products {
			halves = append(halves, polyRows(s.productRing(), product.Value[1])...)
		}
		request := halves.bytes()
		replies, err := s.ask(request, len(request)+fresh*s.ciphertextBytes())
		if err != nil {
			return err
		}
		if err := forEach(len(products), func(i int) error {
			plaintext, err := s.decrypt(products[i], items(replies, 0, i, shareBytes))
			if err != nil {
				return err
			}
			return use(first-len(products)+i, plaintext)
		}); err != nil {
			return err
		}
		products = make([]*rlwe.Ciphertext, fresh)
		if err := forEach(fresh, func(i int) (err error) {
			products[i], err = s.multiply(items(replies, len(request), i, s.ciphertextBytes()))
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// items returns the i-th item after the offset in every silo's reply.
func items(replies [][]byte, offset, i, size int) [][]byte {
	each := make([][]byte, len(replies))
	for silo, reply := range replies {
		each[silo] = item(reply[offset:], i, size)
	}
	return each
}

// ask sends all silos the next step and checks the size of their replies.
func (s *server) ask(body []byte, replyBytes int) ([][]byte, error) {
	replies, err := s.exchange.Broadcast(s.Silos, append(stepHeader(s.next), body...))
	if err != nil {
		return nil, err
	}
	s.next++
	for silo, reply := range replies {
		if err := checkSize(reply, replyBytes); err != nil {
			return nil, blame(silo, err)
		}
	}
	return replies, nil
}

func blame(silo int, err error) error { return fmt.Errorf("the reply of silo %d: %w", silo, err) }

func (s *server) makeKeys() error {
	public, relin := multiparty.NewPublicKeyGenProtocol(s.ckks), multiparty.NewRelinearizationKeyGenProtocol(s.ckks)
	sum, one := s.newKeyShares(), s.newKeyShares()
	seed := make([]byte, seedBytes)
	rand.Read(seed)
	if err := s.collect(append(s.digest(), seed...), s.roundOneRows(one), func() {
		public.AggregateShares(sum.public, one.public, &sum.public)
		relin.AggregateShares(sum.relinOne, one.relinOne, &sum.relinOne)
	}); err != nil {
		return err
	}
	if err := s.collect(s.roundOneRows(sum).bytes(), s.roundTwoRows(one), func() {
		relin.AggregateShares(sum.relinTwo, one.relinTwo, &sum.relinTwo)
	}); err != nil {
		return err
	}
	key := rlwe.NewRelinearizationKey(s.ckks)
	relin.GenRelinearizationKey(sum.relinOne, sum.relinTwo, key)
	s.evaluator = ckks.NewEvaluator(s.ckks, rlwe.NewMemEvaluationKeySet(key))
	return nil
}

// collect asks the silos, reads each reply in turn into the view, and calls add.
func (s *server) collect(request []byte, view rows, add func()) error {
	replies, err := s.ask(request, len(view)*rowBytes)
	if err != nil {
		return err
	}
	for silo, reply := range replies {
		if err := view.read(reply); err != nil {
			return blame(silo, err)
		}
		add()
	}
	return nil
}

// multiply returns the product of one ciphertext from each silo.
func (s *server) multiply(ciphertexts [][]byte) (*rlwe.Ciphertext, error) {
	factors := make([]*rlwe.Ciphertext, len(ciphertexts))
	for silo, message := range ciphertexts {
		factors[silo] = ckks.NewCiphertext(s.ckks, 1, s.ckks.MaxLevel())
		factors[silo].Scale = s.scale
		if err := polyRows(s.ckks.RingQ(), factors[silo].Value...).read(message); err != nil {
			return nil, blame(silo, err)
		}
	}
	// Queueing each product behind the factors that wait makes a balanced tree.
	for len(factors) > 1 {
		product := factors[0]
		if err := s.evaluator.MulRelin(product, factors[1], product); err != nil {
			return nil, err
		}
		if err := s.evaluator.Rescale(product, product); err != nil {
			return nil, err
		}
		factors = append(factors[2:], product)
	}
	return factors[0], nil
}

// decrypt adds every silo's share to the product's other half.
func (s *server) decrypt(product *rlwe.Ciphertext, shares [][]byte) (*rlwe.Plaintext, error) {
	r := s.productRing()
	plaintext, share := product.Plaintext(), r.NewPoly()
	for silo, message := range shares {
		if err := polyRows(r, share).read(message); err != nil {
			return nil, blame(silo, err)
		}
		r.Add(plaintext.Value, share, plaintext.Value)
	}
	return plaintext, nil
}
