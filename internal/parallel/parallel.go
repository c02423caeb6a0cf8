// Package parallel spreads loops over the processor's cores.
//
// How work is cut never depends on the number of cores, so a loop whose
// iterations write to separate places gives the same bits on any of them.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls body(i) for every i in [0, n) and returns when all have finished.
func For(n int, body func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			body(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

// Chunks cuts [0, n) into ranges of at most size and calls body on each.
func Chunks(n, size int, body func(lo, hi int)) {
	For((n+size-1)/size, func(i int) { body(i*size, min(n, (i+1)*size)) })
}
