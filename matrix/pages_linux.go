package matrix

import "golang.org/x/sys/unix"

// preferHugePages asks for 2 MiB pages. Rows are read at random, and with small
// pages most reads of a large matrix would begin with a walk of the page tables.
func preferHugePages(values []float32) {
	const hugePage = 2 << 20
	// Go starts an allocation of this size on a page boundary. The advice may be ignored.
	if data := bytesOf(values); len(data) >= 2*hugePage {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE)
	}
}
