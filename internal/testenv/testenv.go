// Package testenv switches on the tests that need real data sets and models.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Real skips the test unless FEDPRIV_DATA names the folder of the real data
// sets, which also permits model downloads. It returns a path in that folder.
func Real(t testing.TB, path ...string) string {
	t.Helper()
	data := os.Getenv("FEDPRIV_DATA")
	if data == "" {
		t.Skip("set FEDPRIV_DATA to run the tests that need real data and models")
	}
	return filepath.Join(data, filepath.Join(path...))
}
