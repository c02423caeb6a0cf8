package lists

import (
	"math"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/attacks"
)

// tiny keeps a zero from dividing.
const tiny = 1e-12

// batch is how many edges are worked on at once.
const batch = 1024

func log[T int | int32 | float32](x T) float32 { return float32(math.Log(float64(x))) }

// greatest returns the index of the first of the greatest values.
func greatest(values []float32) (best int) {
	most := values[0]
	for i, value := range values {
		if value > most {
			best, most = i, value
		}
	}
	return best
}

// newRandom returns the same stream every time: an attack has no secrets.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

func pairsOf(guesses []attacks.Guess) []attacks.Pair {
	pairs := make([]attacks.Pair, len(guesses))
	for i, g := range guesses {
		pairs[i] = g.Pair
	}
	return pairs
}

// byKind returns the places of the guesses of each kind.
func byKind(guesses []attacks.Guess) (places [][]int) {
	for i, g := range guesses {
		for len(places) <= int(g.Kind) {
			places = append(places, nil)
		}
		places[g.Kind] = append(places[g.Kind], i)
	}
	return places
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
