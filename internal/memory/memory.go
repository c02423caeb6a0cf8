// Package memory refuses a job that cannot fit, and keeps garbage from crowding one that can.
package memory

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Check returns an input error, ending with the remedy, if a job needs more bytes
// than the least of the machine's memory, its control group's limit and GOMEMLIMIT.
func Check(job string, need int64, remedy string) error {
	limit := uint64(debug.SetMemoryLimit(-1)) // a negative limit only reads it
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil { // an error means that it sets no limit
			limit = min(limit, bytes)
		}
	}
	if uint64(need) > limit {
		return input.Errorf("%s needs at least %.3g GB of memory, and this process may have %.3g GB; %s", job, float64(need)/1e9, float64(limit)/1e9, remedy)
	}
	return nil
}
