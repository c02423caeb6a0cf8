package attacks

func init() { register(Attack{Name: "nearest", Knowledge: None, Reconstruct: nearest}) }

// nearest guesses that the rows of greatest cosine are linked. It looks for them
// among the neighbours in content, to share that search.
func nearest(e *Evidence) []Pair {
	near := e.neighbourhood()
	pairs := pairsAmong(near.searched, near.matches, neighbourCount, 0)
	return rank(pairs, func(i int) float32 { return dot(e.Rows, pairs[i]) })
}
