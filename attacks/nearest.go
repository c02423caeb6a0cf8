package attacks

func init() { register(Attack{Name: "nearest", Knowledge: None, Reconstruct: nearest}) }

// nearest guesses that the closest rows are linked.
func nearest(e *Evidence) []Pair {
	heads := e.heads()
	var guesses []guess
	for i, matches := range search(e.ctx, e.Rows.Gather(heads), e.Rows, 16) {
		for _, m := range matches {
			guesses = append(guesses, guess{Pair{heads[i], m.row}, m.score})
		}
	}
	return rank(guesses)
}
