package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc/test/bufconn"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/internal/input"
)

// Simulate runs silos in this process, against a server that conduct runs at
// the venue that it is given. They speak as they would between machines, under
// throwaway certificates, but through memory, and the silos have no policy.
// Silo i keeps its records in dirs[i].
func Simulate(ctx context.Context, silos []*Silo, dirs []string, conduct func(context.Context, Venue) error) ([]*SiloReport, error) {
	const serverName = "server"
	if len(dirs) != len(silos) {
		return nil, input.Errorf("there are %d silos and %d folders; give a folder for each", len(silos), len(dirs))
	}
	names := make([]string, len(silos))
	for i, silo := range silos {
		names[i] = silo.Name
	}
	ofServer, ofSilos, err := certs.Trial(serverName, names)
	if err != nil {
		return nil, err
	}
	listener, patience := bufconn.Listen(1<<20), Patience{Wait: time.Minute}
	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reports, errs := make([]*SiloReport, len(silos)), make([]error, len(silos))
	var running sync.WaitGroup
	for i, silo := range silos {
		running.Go(func() {
			route := Route{serverName, serverName, ofSilos[i], patience, dial}
			var err error
			reports[i], err = silo.join(ctx, route, &keeper{folder: func(string) string { return dirs[i] }})
			// A silo's own error says more than the server's loss of it.
			if _, lost := errors.AsType[lostPeer](err); err != nil && !lost && !errors.Is(err, context.Canceled) {
				errs[i] = fmt.Errorf("silo %s: %w", silo.Name, err)
			}
		})
	}
	err = conduct(ctx, Venue{listener, ofServer, patience})
	cancel() // for silos that were never met
	running.Wait()
	return reports, cmp.Or(cmp.Or(errs...), err)
}
