package testenv

import (
	"os"
	"testing"
)

// Run skips the benchmark unless FEDPRIV_RUN names a finished run, and returns its folder.
func Run(b *testing.B) string {
	b.Helper()
	dir := os.Getenv("FEDPRIV_RUN")
	if dir == "" {
		b.Skip("set FEDPRIV_RUN to the absolute path of a run to time it")
	}
	return dir
}
