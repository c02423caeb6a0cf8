package inquiry

import (
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// A Step is an edge of the neighbour lists, which have no relations and no directions.
type Step struct {
	From string `json:"from"`
	To   string `json:"to"`
	// LikelySilo is the server's guess of who holds the edge; empty if it has nothing to go on.
	LikelySilo string `json:"likely_silo"`
	// SiloKnown says that the server was told, so that LikelySilo is no guess.
	SiloKnown bool   `json:"silo_known"`
	Private   *Truth `json:"private,omitempty"`
}

func (in *Inquiry) step(from, to int32) Step {
	return Step{in.name(from), in.name(to), in.silo(in.holders.of(from, to)), in.view.Plan.ShowsHolders(), in.truth(anySilo, from, to)}
}

func (in *Inquiry) steps(walk []int32) []Step {
	steps := []Step{}
	for i := 1; i < len(walk); i++ {
		steps = append(steps, in.step(walk[i-1], walk[i]))
	}
	return steps
}

// holders is the server's guess of the silo behind each edge of its lists.
type holders struct {
	edges []graph.Edge
	silos []int // nil if nothing tells the silos apart
}

// attribute runs the attack on the lists. If hurried it leaves out a large
// graph's rows, which take longer than all else that a first answer needs.
func attribute(ctx context.Context, view *fed.View, hurried bool) (holders, error) {
	const large = 50_000 // edges
	e, err := lists.Read(view)
	if err != nil {
		return holders{}, err
	}
	listed, silos := e.Plain != nil || e.Names != nil, len(view.Plan.Silos)
	if len(e.Edges) == 0 || !listed && len(e.Uploads) < silos && silos > 1 {
		return holders{}, nil
	}
	if hurried && listed && len(e.Edges) > large {
		e.Uploads = nil
	}
	guesses, err := lists.Attribute(ctx, e)
	return holders{e.Edges, guesses}, err
}

func (h holders) of(a, b int32) int {
	if h.silos == nil {
		return anySilo
	}
	i, _ := slices.BinarySearch(h.edges, graph.NewEdge(a, b))
	return h.silos[i]
}

func (in *Inquiry) silo(index int) string {
	if index == anySilo {
		return ""
	}
	return in.view.Plan.Silos[index]
}

// A walker finds the ways from one topic through the neighbour lists.
type walker struct {
	topic      int32
	neighbours *graph.Neighbours // nil if there are no lists
	scored     *qa.Walks         // nil unless the ranker scores walks

	// A breadth-first search, which goes only as far as it has been asked to.
	cameFrom map[int32]int32
	frontier []int32
	hops     int
}

// searchedHops is as far as any run's candidates can lie.
const searchedHops = 3

func (in *Inquiry) newWalker(topic int32, scored *qa.Walks) *walker {
	return &walker{topic: topic, neighbours: in.answerer.Neighbours, scored: scored, cameFrom: map[int32]int32{topic: topic}, frontier: []int32{topic}}
}

func (w *walker) describe() string {
	switch {
	case w.neighbours == nil:
		return "The server has no neighbour lists, so no walk leads to an answer."
	case w.scored == nil:
		return "A shortest walk in the lists. This ranker scores the answer's row alone, and no walk."
	}
	return "The winning walk: of those that end on the answer, the ranker scored it highest."
}

// to returns the ranker's best walk to an entity, or else a shortest one.
func (w *walker) to(entity int32) []int32 {
	if w.scored != nil {
		if walk := w.scored.Best(entity); walk != nil {
			return walk
		}
	}
	return w.shortest(entity)
}

// shortest returns the entities from the topic to the given one; nil if it is out of reach.
func (w *walker) shortest(entity int32) (walk []int32) {
	for {
		if _, reached := w.cameFrom[entity]; reached {
			break
		}
		if w.neighbours == nil || w.hops == searchedHops {
			return nil
		}
		var next []int32
		for _, from := range w.frontier {
			for _, to := range w.neighbours.Of(from) {
				if _, reached := w.cameFrom[to]; !reached {
					w.cameFrom[to], next = from, append(next, to)
				}
			}
		}
		w.frontier, w.hops = next, w.hops+1
	}
	for ; entity != w.topic; entity = w.cameFrom[entity] {
		walk = append(walk, entity)
	}
	walk = append(walk, w.topic)
	slices.Reverse(walk)
	return walk
}
