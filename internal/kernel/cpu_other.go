//go:build !(amd64 || arm64) || purego

package kernel

func availableLevels() []int { return []int{portable} }
