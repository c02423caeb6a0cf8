// Package ckksor computes the OR of the silos' bit vectors under multiparty
// CKKS. The server calls [Or], and each silo answers with [NewSilo].
//
// The silos make a collective public key and relinearisation key, whose secret
// is the sum of one fresh share from each. They encrypt 1 − bit, the server
// multiplies the ciphertexts in a tree, and each silo returns one decryption
// share for each product. A slot that decrypts to less than ½ is set. The
// vector streams through in batches, and one round carries both the shares of
// a batch and the ciphertexts of the next.
//
// # Flooding
//
// A product decrypts to the OR plus an error that depends on how many silos
// set each bit, and on the secret key. Each silo drowns it by adding to every
// coefficient of its share an integer drawn uniformly from 2⁶⁶ values. Shifting
// that distribution by e moves it a statistical distance of |e|/2⁶⁶, so a run
// of M coefficients is within M·E|e|/2⁶⁶ of one that has no error at all, even
// if just one silo's flooding is unknown to the server.
//
// With K silos and ring degree N, the error comes from 2K − 1 roundings: one in
// each encryption and one in each rescaling. Relinearisation's error is divided
// away by the rescaling after it. A rounding leaves r₀ + r₁·s, where r₀ and r₁
// have variance 1/12 and the secret s has 2K/3. A coefficient of a product in
// the conjugate-invariant ring sums 2N terms, which gives a variance of NK/9.
// Multiplying by slots of 0 or 1 cannot enlarge it, so E|e| ≤ √((2K − 1)·NK/9).
// This is the usual average-case estimate, which takes roundings as uniform and
// independent; a test measures it. [Distance] gives the sum over a run.
//
// The flooding of eight silos moves a slot by a standard deviation of 0.036. A
// sum of uniform variables has tails no heavier than a Gaussian's, so a slot is
// misread with chance below 2⁻¹³⁰.
package ckksor
