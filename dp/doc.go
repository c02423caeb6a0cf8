// Package dp draws the noise that differential privacy is built on.
//
// Start with [NewSecret], give each use of randomness its own key with
// [Secret.Derive], and pass that key to [AddGaussian]. Noise alone guarantees
// nothing: an ε also needs a bound on how far one record can move the values.
package dp
