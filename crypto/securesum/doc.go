// Package securesum lets a server add the silos' vectors without seeing any one
// of them. Each pair of silos shares a key. One of the two adds that key's
// stream to its vector and the other subtracts it, so the masks cancel only in
// the sum over every silo.
//
// Each silo makes a [Session] with [NewSession], and the server runs [Agree]
// once. For each sum the silos then call [Session.Contribute] with the same new
// label, and the server calls [Sum]. The same keys let silos write to each
// other through the server, with [Session.Seal] and [Session.Open].
//
// The server sees the sum and its length. That hides nothing if there is one
// silo, or where only one silo's values are non-zero; and a server that works
// with some silos learns the sum of the rest. Nothing stops a silo from
// contributing false values, or the server from misreporting a sum. If a silo
// drops out, start again with new sessions: a partial sum is never unmasked.
//
// Keys are ephemeral X25519, expanded by HKDF-SHA256 into an AES-256 key for
// each label, in CTR mode for masks and GCM for sealed messages.
package securesum
