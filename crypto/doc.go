// Package crypto groups the federation's protocols. They are steps that turn
// bytes into bytes, with no transport in them.
//
// Read them in this order: rounds is the shape that they share, certs says who
// the parties are, securesum gives each pair of silos a key and adds vectors
// under masks, and union builds on it to unite the silos' edges.
//
// The server and the silos are taken to be honest but curious. None of these
// protocols has had an outside review.
package crypto
