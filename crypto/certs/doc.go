// Package certs gives a federation's parties their identities: Ed25519 keys in
// X.509 certificates that name a role and a name, for mutual TLS 1.3 and for
// the signatures by which silos know each other through the server.
//
// Whoever holds the CA's key can impersonate any silo, and so sit in the middle
// of the key agreement and unmask the secure sum. It must therefore not be held
// by the server's operator, nor reach the server's machine.
//
// Start with [Trial] for one process, or [WriteTrial] for several. In a real
// deployment the CA's operator calls [Init], each party calls [Request], the
// operator calls [Sign] and sends back its three files, and the party calls
// [Load]. No file that travels is secret, but each must arrive unaltered:
// compare checksums of request.pem and ca.pem over a channel that you trust,
// not through the server's operator.
//
// # Folders
//
// Each file is one standard PEM block. A party's folder holds
//
//	key.pem      its private key (PKCS #8), owner-only
//	request.pem  its request (PKCS #10)
//	cert.pem     its certificate: the name is the subject's CN, the role its OU
//	ca.pem       the CA's certificate
//	crl.pem      the CA's revocation list
//
// The CA's folder holds ca.pem, crl.pem, the owner-only ca-key.pem, and
// issued/ROLE-NAME-SERIAL.pem for every certificate signed.
//
// # Revocation
//
// A missing or forged crl.pem is an error, but an old one is not: nothing tells
// a party that a newer list exists. After [Revoke], hand the list to every
// party, silos included, and restart them. Certificates are checked when a
// connection is made or a signature verified, not while a connection lasts.
package certs
