package graph

// Limits on a graph, whether it comes from a file or from a peer.
const (
	MaxEntities = 20_000_000
	MaxName     = 4 << 10 // bytes
)
