//go:build !purego

package kernel

// Go itself needs NEON on arm64, so there is nothing to detect.
func availableLevels() []int { return []int{portable, neon} }
