package lists

import "slices"

// Attribute returns, for each edge, the index of the silo that the strongest blind attack gives it.
func Attribute(e *Evidence) []int {
	holders := make([]int, len(e.Edges))
	for i, edge := range e.Edges {
		a, b := edge.Ends()
		holders[i] = max(0, slices.IndexFunc(e.Names, func(names []int32) bool {
			_, hasA := slices.BinarySearch(names, a)
			_, hasB := slices.BinarySearch(names, b)
			return hasA && hasB
		}))
	}
	return holders
}
