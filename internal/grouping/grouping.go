// Package grouping gathers what shares a key, in an order that is the same on every run.
package grouping

// Indices returns the indices of the items that share a key, in order of first appearance.
func Indices[T any, K comparable](items []T, key func(T) K) (groups [][]int) {
	places := map[K]int{}
	for i, item := range items {
		k := key(item)
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], i)
	}
	return groups
}
