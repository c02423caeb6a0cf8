package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
)

// Recover names the silo's triples from its rows alone, likeliest first. It
// stops where its own estimate says that guesses are mostly wrong.
func Recover(e *Evidence) []Guess {
	r, pairs := e.relations(), reconstruct(e)
	c, reader := holdContest(r, pairs), r.newReader()
	var guesses []Guess
	for i, p := range pairs {
		if c.share(i)*c.credit(i) < 0.3 {
			continue
		}
		reader.read(p, c.chances.Row(i))
		centre := slices.Index(reader.fits, slices.Max(reader.fits[2:]))
		for other := 2; other < centre; other++ {
			a, b := r.centres.Row(centre), r.centres.Row(other)
			if d := kernel.Dot(a, b); d > 0 && d*d > 0.8*kernel.Dot(a, a)*kernel.Dot(b, b) {
				centre = other
			}
		}
		if centre%2 == 1 {
			p = Pair{p.Tail, p.Head}
		}
		guesses = append(guesses, Guess{p, int32(max(0, centre/2-1))})
	}
	return guesses
}
