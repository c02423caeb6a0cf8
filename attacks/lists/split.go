package lists

import (
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
)

// splitKinds divides the kinds that hold several relations. Translations
// between the same two types differ by less than the entities do. What gives
// them away is that two edges of one entity tend to fall on opposite sides, as
// a ship's captain and its navigator do; any other division keeps them together.
func (s space) splitKinds(guesses []attacks.Guess) {
	kinds := byKind(guesses)
	for kind := 0; kind < len(kinds) && len(kinds) < mostClusters; {
		pairs := make([]attacks.Pair, len(kinds[kind]))
		for i, place := range kinds[kind] {
			pairs[i] = guesses[place].Pair
		}
		isFar := s.divide(pairs)
		if isFar == nil {
			kind++
			continue
		}
		var near, far []int
		for _, place := range kinds[kind] {
			if isFar(guesses[place].Pair) {
				far, guesses[place].Kind = append(far, place), int32(len(kinds))
			} else {
				near = append(near, place)
			}
		}
		kinds[kind], kinds = near, append(kinds, far)
	}
}

// divide returns the test that best parts the pairs into two relations, or nil if they seem to be one.
func (s space) divide(pairs []attacks.Pair) (best func(attacks.Pair) bool) {
	const axes, leastTwins, mostTwins, alike = 4, 100, 4000, 0.98
	twins := twinsOf(pairs)
	if len(twins) < max(leastTwins, len(pairs)/8) {
		return nil
	}
	twins = thin(twins, mostTwins)
	newRandom().Shuffle(len(twins), func(i, j int) { twins[i], twins[j] = twins[j], twins[i] })
	var sample, gaps []attacks.Pair
	for _, t := range twins {
		sample = append(sample, t[0], t[1])
		if t[0].Head == t[1].Head {
			gaps = append(gaps, attacks.Pair{Head: t[0].Tail, Tail: t[1].Tail})
		} else {
			gaps = append(gaps, attacks.Pair{Head: t[0].Head, Tail: t[1].Head})
		}
	}
	directions, _ := learn.Principal(s.links(s.sample(gaps)), axes)
	most, agreement := float32(1.1), s.agreement()
	for axis := range axes {
		along := func(p attacks.Pair) float32 {
			return kernel.Dot(directions.Row(axis), s.Rows.Row(int(p.Tail))) - kernel.Dot(directions.Row(axis), s.Rows.Row(int(p.Head)))
		}
		values := make([]float32, len(sample))
		for i, p := range sample {
			values[i] = along(p)
		}
		middle := valley(values)
		isFar := func(p attacks.Pair) bool { return along(p) > middle }
		if excess := opposed(twins, isFar); excess > most {
			near := slices.DeleteFunc(slices.Clone(sample), isFar)
			far := slices.DeleteFunc(slices.Clone(sample), func(p attacks.Pair) bool { return !isFar(p) })
			if agreement(s.newGroup(near), []group{s.newGroup(far)})[0] < alike {
				most, best = excess, isFar
			}
		}
	}
	return best
}

// twinsOf returns couples of pairs that share an end, on the side where there are more entities.
func twinsOf(pairs []attacks.Pair) [][2]attacks.Pair {
	var sides [2][][2]attacks.Pair
	lastAt := [2]map[int32]attacks.Pair{{}, {}}
	for _, i := range newRandom().Perm(len(pairs)) {
		p := pairs[i]
		for side, end := range [2]int32{p.Head, p.Tail} {
			if last, seen := lastAt[side][end]; seen {
				sides[side] = append(sides[side], [2]attacks.Pair{last, p})
			}
			lastAt[side][end] = p
		}
	}
	if len(sides[1]) < len(sides[0]) {
		return sides[1]
	}
	return sides[0]
}

// valley returns the boundary that 2-means draws through the values.
func valley(values []float32) float32 {
	middle := slices.Sorted(slices.Values(values))[len(values)/2]
	for range 20 {
		var sums, counts [2]float32
		for _, value := range values {
			side := 0
			if value > middle {
				side = 1
			}
			sums[side] += value
			counts[side]++
		}
		middle = (sums[0]/max(1, counts[0]) + sums[1]/max(1, counts[1])) / 2
	}
	return middle
}

// opposed returns, less two standard errors, how many times more often twins
// fall on opposite sides than strangers do. Twins cannot share both ends, so
// strangers that share one are left out, or a hub would pass for a relation.
func opposed(twins [][2]attacks.Pair, isFar func(attacks.Pair) bool) float32 {
	var apart, strangers, strangersApart float32
	for i, t := range twins {
		if isFar(t[0]) != isFar(t[1]) {
			apart++
		}
		if other := twins[(i+1)%len(twins)][1]; other.Head != t[0].Head && other.Tail != t[0].Tail {
			if strangers++; isFar(t[0]) != isFar(other) {
				strangersApart++
			}
		}
	}
	return (apart - 2*learn.Sqrt(apart)) / float32(len(twins)) * strangers / (strangersApart + 1)
}
