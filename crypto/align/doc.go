// Package align gives the same entity name the same pseudonym in every silo,
// without the name leaving any of them.
//
// Each silo makes a [Silo] with [NewSilo], and the server runs [Align]. The
// server may then turn names of its own into pseudonyms with [Lookup], and
// pseudonyms into names with [Resolve], as far as each silo's [Limits] allow.
//
// # The function
//
// A name x has the pseudonym SHA-512(x, k·H(x)), cut to 128 bits. H is RFC
// 9380's hash to edwards25519, and k is the product of one secret scalar from
// each silo, so only all of them together can test a guess. Whoever has the
// name multiplies H(x) by a fresh random scalar, the point visits each silo in
// turn, and the owner divides the random scalar out. This is the construction
// of RFC 9497's base mode, with the key split. A name costs one multiplication
// for each silo, and one more. A lone silo holds the whole key.
//
// Between silos the points travel sealed, so the server can neither read them
// nor slip in its own. A silo that works with the server can: together they can
// test as many guesses as the strictest other silo's Lookups and PeerNames allow.
//
// # Who learns what
//
// From Align, the server and every silo learn how many names each silo has, and
// nothing else: a blinded point is uniform whatever the name. Each silo learns
// its own names' pseudonyms, and not which of them others share.
//
// From Lookup, the server learns its names' pseudonyms, and the silos learn how
// many distinct names it asked about.
//
// From Resolve, every silo learns which pseudonyms were asked about, and so the
// names of those that it holds. The server learns each name, and which silos
// hold it.
//
// What is then done with pseudonyms reveals more. A server that is given each
// silo's pseudonyms sees exactly which silos share each one. A silo that is
// given the united list learns how many names it lacks, and with that the size
// of its overlap with the others taken together. And pseudonyms hide names, not
// structure: an entity may be recognised by its degree, or by its neighbours
// once some of those are known.
//
// # What is not checked
//
// Nothing proves that a silo applied its true share or resolved a name truly. A
// silo that deviates can make pseudonyms disagree, but learns no name that way
// beyond the guesses that the limits allow.
package align
