package inquiry

import (
	"slices"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// PrivateNotice goes with everything that shows a silo's triples.
const PrivateNotice = "Private triples are shown for demonstration. The server is never sent them."

// Notice returns [PrivateNotice] if the silos' triples are shown, and otherwise nothing.
func (in *Inquiry) Notice() string {
	if in.private == nil {
		return ""
	}
	return PrivateNotice
}

// A Truth is what the silos really hold between two entities.
type Truth struct {
	// Triples is empty if the link is false.
	Triples []Triple `json:"triples"`
}

// A Triple is a private fact, and the silo that owns it.
type Triple struct {
	Silo     string `json:"silo"`
	Head     string `json:"head"`
	Relation string `json:"relation"`
	Tail     string `json:"tail"`
}

// privateTriples holds a graph for each of the plan's silos.
type privateTriples []*graph.Graph

func readPrivate(dir string, server *fed.View) (private privateTriples, err error) {
	for _, silo := range server.Plan.Silos {
		folder := study.SiloFolder(dir, silo)
		if !exists(folder) {
			return nil, input.Errorf("--show-private needs the silos' folders, and there is no %s; leave the flag out, or use the whole folder that `fedpriv train` wrote", folder)
		}
		view, err := fed.OpenView(folder)
		if err != nil {
			return nil, err
		}
		if view.Plan.Run != server.Plan.Run {
			return nil, input.Errorf("%s belongs to another run; use the folders that one `fedpriv train` wrote", folder)
		}
		view.Entities = server.Entities // the same names, held once
		g, err := view.Triples()
		if err != nil {
			return nil, err
		}
		private = append(private, g)
	}
	return private, nil
}

// anySilo stands for a silo's index where all of them are meant.
const anySilo = -1

// between calls visit with each triple of the silo that joins a and b, either way round.
func (p privateTriples) between(silo int, a, b int32, visit func(silo int, t graph.Triple)) {
	for owner, g := range p {
		if silo != anySilo && silo != owner {
			continue
		}
		for _, ends := range slices.Compact([][2]int32{{a, b}, {b, a}}) {
			i, _ := slices.BinarySearchFunc(g.Triples, graph.Triple{Head: ends[0], Tail: ends[1]}, graph.Triple.Compare)
			for ; i < len(g.Triples) && g.Triples[i].Head == ends[0] && g.Triples[i].Tail == ends[1]; i++ {
				visit(owner, g.Triples[i])
			}
		}
	}
}

func (p privateTriples) linked(silo int, a, b int32) (linked bool) {
	p.between(silo, a, b, func(int, graph.Triple) { linked = true })
	return linked
}

// edgesAt counts the true edges with an end among the entities.
func (p privateTriples) edgesAt(entities []int32) int {
	var edges []graph.Edge
	for _, g := range p {
		for _, t := range g.Triples {
			if t.Head != t.Tail && (slices.Contains(entities, t.Head) || slices.Contains(entities, t.Tail)) {
				edges = append(edges, graph.NewEdge(t.Head, t.Tail))
			}
		}
	}
	return len(graph.Union(edges))
}

// truth returns what a silo holds between two entities, or nil if that is not to be shown.
func (in *Inquiry) truth(silo int, a, b int32) *Truth {
	if in.private == nil {
		return nil
	}
	truth := &Truth{Triples: []Triple{}}
	in.private.between(silo, a, b, func(owner int, t graph.Triple) {
		relation := in.private[owner].Relations.Names()[t.Relation]
		truth.Triples = append(truth.Triples, Triple{in.silo(owner), in.name(t.Head), relation, in.name(t.Tail)})
	})
	return truth
}
