package fed

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Simulate runs a server and its silos in one process. They still share nothing but messages.
func Simulate(ctx context.Context, server *Server, silos []*Silo) (outcome *Outcome, reports []*SiloReport, err error) {
	group, ctx := errgroup.WithContext(ctx)
	conns, reports := make([]Conn, len(silos)), make([]*SiloReport, len(silos))
	for i, silo := range silos {
		var own Conn
		own, conns[i] = Pipe(ctx)
		group.Go(func() (err error) {
			reports[i], err = silo.Serve(ctx, own)
			return err
		})
	}
	group.Go(func() (err error) {
		outcome, err = server.Run(ctx, conns)
		return err
	})
	err = group.Wait()
	return outcome, reports, err
}
