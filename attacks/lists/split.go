package lists

import (
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// splitKinds divides the kinds that hold several relations. Relations
// between the same two types may differ by less than the entities do. What gives
// them away is that two edges of one entity tend to fall on opposite sides, as
// a ship's captain and its navigator do; any other division keeps them together.
func (s space) splitKinds(guesses []attacks.Guess) {
	kinds := byKind(guesses)
	for kind := 0; kind < len(kinds) && len(kinds) < mostClusters; {
		pairs := make([]attacks.Pair, len(kinds[kind]))
		for i, place := range kinds[kind] {
			pairs[i] = guesses[place].Pair
		}
		axis, middle := s.divide(pairs)
		if axis == nil {
			kind++
			continue
		}
		var near, far []int
		for i, value := range s.along(axis, pairs) {
			if place := kinds[kind][i]; value > middle {
				far, guesses[place].Kind = append(far, place), int32(len(kinds))
			} else {
				near = append(near, place)
			}
		}
		kinds[kind], kinds = near, append(kinds, far)
	}
}

// along returns the product of each pair's link with an axis.
func (s space) along(axis []float32, pairs []attacks.Pair) (values []float32) {
	for chunk := range slices.Chunk(pairs, batch) {
		links := s.links(chunk)
		for i := range links.Rows {
			values = append(values, kernel.Dot(axis, links.Row(i)))
		}
	}
	return values
}

// divide returns the axis and the point on it that best part the pairs into two
// relations, or no axis if they seem to be one.
func (s space) divide(pairs []attacks.Pair) (best []float32, middle float32) {
	const axes, leastTwins, mostTwins = 4, 100, 4000
	alike := float32(0.98) // the halves of one relation agree at least so well
	if s.Multiplies() {
		alike = 0.6
	}
	twins := twinsOf(pairs)
	if len(twins) < max(leastTwins, len(pairs)/8) {
		return nil, 0
	}
	var sample []attacks.Pair
	for _, t := range learn.Thin(twins, mostTwins) {
		sample = append(sample, t[0], t[1])
	}
	uses := make(map[int32]float32)
	for _, p := range sample {
		uses[p.Head]++
		uses[p.Tail]++
	}
	links, gaps := s.links(sample), matrix.New(len(sample)/2, s.Rows.Cols)
	for i := range gaps.Rows {
		a, b := sample[2*i], sample[2*i+1]
		weight := 1 / learn.Sqrt(learn.Sqrt(max(uses[a.Head], uses[a.Tail], uses[b.Head], uses[b.Tail]))) // as in sample
		kernel.Combine(gaps.Row(i), weight, links.Row(2*i), -weight, links.Row(2*i+1))
	}
	directions, _ := learn.Principal(gaps, axes)
	most, agreement := float32(1.1), s.agreement()
	for axis := range axes {
		values := s.along(directions.Row(axis), sample)
		boundary, isFar, sides := valley(values), make([]bool, len(values)), make(map[bool][]attacks.Pair)
		for i, value := range values {
			isFar[i] = value > boundary
			sides[isFar[i]] = append(sides[isFar[i]], sample[i])
		}
		if excess := opposed(sample, isFar); excess > most && agreement(s.newGroup(sides[false]), []group{s.newGroup(sides[true])})[0] < alike {
			most, best, middle = excess, directions.Row(axis), boundary
		}
	}
	return best, middle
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

// opposed returns, less two standard errors, how many times more often twins,
// which stand side by side, fall on opposite sides than strangers do. Twins
// cannot share both ends, so strangers that share one are left out, or a hub
// would pass for a relation.
func opposed(twins []attacks.Pair, isFar []bool) float32 {
	var apart, strangers, strangersApart float32
	for i := 0; i < len(twins); i += 2 {
		if isFar[i] != isFar[i+1] {
			apart++
		}
		if j := (i + 3) % len(twins); twins[j].Head != twins[i].Head && twins[j].Tail != twins[i].Tail {
			if strangers++; isFar[i] != isFar[j] {
				strangersApart++
			}
		}
	}
	return (apart - 2*learn.Sqrt(apart)) / float32(len(twins)/2) * strangers / (strangersApart + 1)
}
