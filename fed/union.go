package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fedpriv/fedpriv/crypto/union"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// unions are the protocols that hide who holds an edge. "plain" is none of them.
var (
	unions     = map[string]union.Protocol{"masked": union.Masked{}, "ckks": union.CKKS{}}
	unionNames = []string{"masked", "ckks", "plain"}
)

// unite is the server's side of uniting the neighbour lists.
func (c *council) unite() error {
	if !c.view.Plan.QA.NeedsNeighbours() {
		return nil
	}
	gather := c.gatherPlainEdges
	if c.view.Plan.Union != "plain" {
		gather = c.gatherHiddenEdges
	}
	edges, err := gather()
	if err != nil {
		return err
	}
	return c.view.keepEdges(unionFile, edges)
}

func (c *council) gatherPlainEdges() ([]graph.Edge, error) {
	lists := make([][]graph.Edge, len(c.silos))
	err := c.each(func(i int, silo link) error {
		first, err := silo.ask(wire.Request_EDGES)
		if err != nil {
			return err
		}
		lists[i], err = silo.receiveEdges(first, c.view.Entities.Len())
		return err
	})
	for i, silo := range c.silos {
		err = cmp.Or(err, c.view.keepEdges(plainEdgesFile(silo.peer), lists[i]))
	}
	return graph.Union(lists...), err
}

// gatherHiddenEdges doubles the capacity, with new keys, until the union fits.
// The silos learn from that how large the union is, to a factor of two.
func (c *council) gatherHiddenEdges() ([]graph.Edge, error) {
	const edgesAnEntity = 4
	params := union.Params{Entities: c.view.Entities.Len(), Silos: len(c.silos)}
	params.Capacity = cmp.Or(c.view.Plan.Capacity, min(edgesAnEntity*params.Entities, union.MaxCapacity))
	for {
		if err := c.start(&wire.Request{Kind: wire.Request_UNION, Capacity: uint32(params.Capacity)}); err != nil {
			return nil, err
		}
		if ckks, ok := unions[c.view.Plan.Union].(union.CKKS); ok {
			distance, err := ckks.Distance(params)
			if err != nil {
				return nil, err
			}
			c.view.CKKSDistance += distance
		}
		edges, err := unions[c.view.Plan.Union].Unite(params, c.exchange("union"))
		if !errors.Is(err, union.ErrCapacity) {
			return edges, blameSilos(err)
		}
		if params.Capacity == union.MaxCapacity {
			return nil, err
		}
		params.Capacity = min(2*params.Capacity, union.MaxCapacity)
		if err := c.agreeKeys(); err != nil {
			return nil, err
		}
	}
}

func (r *siloRun) edgesToSend(ctx context.Context) ([]graph.Edge, error) {
	edges, err := r.source.edges(ctx)
	return edges, cmp.Or(err, r.sending(fmt.Sprintf("its neighbour pairs (union: %s, dp: %s)", r.plan.Union, r.plan.DP.Mechanism)))
}

func (r *siloRun) sendEdges(ctx context.Context) error {
	edges, err := r.edgesToSend(ctx)
	if err != nil {
		return err
	}
	return r.server.sendEdges(edges)
}

func (r *siloRun) startUnion(ctx context.Context, capacity int) error {
	edges, err := r.edgesToSend(ctx)
	if err != nil {
		return err
	}
	params := union.Params{Entities: r.view.Entities.Len(), Silos: len(r.plan.Silos), Capacity: capacity}
	r.responders["union"], err = unions[r.plan.Union].Silo(params, r.session, edges)
	return err
}
