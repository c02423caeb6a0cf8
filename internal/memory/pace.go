package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Pace lets garbage grow to 128 MiB or a quarter of the live heap, whichever is
// more, for as long as the process runs. Go's default would double a heap that
// is mostly matrices, and collect a small one far too often.
func Pace() {
	const headroom, leastHeap = 128 << 20, 16 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(25, int(100*headroom/max(leastHeap, live[0].Value.Uint64()))))
	// The marker is garbage at once, so this runs again after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) { Pace() }, struct{}{})
}
