package attacks

import (
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func init() { register(Attack{Name: "cosine", Knowledge: None, Membership: cosine}) }

// cosine takes rows that point the same way to be linked.
func cosine(e *Evidence, _ []graph.Triple) func(Pair) float32 {
	return func(p Pair) float32 { return kernel.Dot(e.Rows.Row(int(p.Head)), e.Rows.Row(int(p.Tail))) }
}
