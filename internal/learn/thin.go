package learn

// Thin returns a copy of at most limit of the items, evenly spaced.
func Thin[T any](items []T, limit int) []T {
	picks := make([]T, min(len(items), limit))
	for i := range picks {
		picks[i] = items[int64(i)*int64(len(items))/int64(len(picks))]
	}
	return picks
}
