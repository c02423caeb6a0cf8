//go:build !linux

package matrix

func preferHugePages([]float32) {}
