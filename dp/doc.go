// Package dp draws the noise that differential privacy is built on, and says
// what guarantee it gives.
//
// Start with [NewSecret], give each use of randomness its own key with
// [Secret.Derive], and pass that key to [AddGaussian]. Noise alone guarantees
// nothing: an ε also needs a bound on how far one record can move the values.
//
// To find the noise for a target ε, use [AnalyticSigma] for one release and
// [Calibrate] for many, as in DP-SGD. To find the ε of everything released, list
// it as [Gaussian] and [Pure] events and ask [PLD]. All of these err toward more
// noise and a larger ε.
package dp
