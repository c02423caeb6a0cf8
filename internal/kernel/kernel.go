// Package kernel holds the float32 loops that training and inference spend
// their time in. Start with [Dot] and [Axpy] for vectors, [MatMul] for
// matrices and [Pack] for frozen weights.
//
// Each loop exists for AVX-512, for AVX2 with FMA, for NEON and in plain Go. The
// best one that the processor runs is chosen at start-up, and [Level] names it.
// Setting FEDPRIV_KERNELS to avx2 or go chooses a lower level, and the build tag
// purego leaves the assembly out. Levels round differently, but each gives the
// same bits on any number of cores.
//
// Slices may have any length, and lengths that do not fit each other panic. An
// element-wise function may write to the very slice that it reads, but not to
// one that overlaps it in part.
//
// For an exported function F, f dispatches to the assembly, which the program
// in gen writes, or to the twin fGo, which says what the assembly must do.
package kernel

import (
	"iter"
	"math"
	"os"
	"slices"
)

//go:generate go run -C gen . -pkg kernel -out ../asm_amd64.s -stubs ../asm_amd64.go

// The levels.
const (
	portable = iota
	neon
	avx2
	avx512
)

var (
	levelNames = []string{portable: "go", neon: "neon", avx2: "avx2", avx512: "avx512"}
	level      = chooseLevel(availableLevels(), os.Getenv("FEDPRIV_KERNELS"))
)

// chooseLevel returns the requested level if it is available, or else the last
// available one, which is the best.
func chooseLevel(available []int, requested string) int {
	if l := slices.Index(levelNames, requested); slices.Contains(available, l) {
		return l
	}
	return available[len(available)-1]
}

// Level names the instruction set in use: "avx512", "avx2", "neon" or "go".
func Level() string { return levelNames[level] }

// maxRun is the most values that one call into assembly is given. The runtime
// cannot preempt such a call, so a long one would hold up every collection.
const maxRun = 1 << 16

// runs cuts [0, n) into ranges of at most size.
func runs(n, size int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < n; lo += size {
			if !yield(lo, min(lo+size, n)) {
				return
			}
		}
	}
}

// mustFit guards the assembly, which checks no bounds.
func mustFit(fits bool) {
	if !fits {
		panic("kernel: the arguments' sizes do not fit each other")
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
