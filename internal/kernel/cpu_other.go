//go:build !amd64 || purego

package kernel

func bestLevel() int { return portable }
