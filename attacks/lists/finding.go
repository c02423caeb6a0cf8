package lists

import (
	"context"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Finding is an attack's reading of the lists.
type Finding struct {
	// Triples holds the listed pairs that each silo is taken to hold, with a
	// kind and a direction. Kinds are numbered within a silo.
	Triples [][]attacks.Guess
	// Attributed is false if nothing tells the silos apart. Each then has every pair.
	Attributed bool

	*inquiry
	fine []*centres // of each silo's links, if there are rows
}

// An inquiry is valid evidence, laid out for the attacks.
type inquiry struct {
	*Evidence
	ctx   context.Context
	pairs []attacks.Pair // the edges, each with its busier end as the tail
	web   *graph.Neighbours
}

func open(ctx context.Context, e *Evidence) (*inquiry, error) {
	if err := e.Validate(); err != nil {
		return nil, err
	}
	q := &inquiry{e, ctx, make([]attacks.Pair, len(e.Edges)), graph.NewNeighbours(e.Entities, e.Edges)}
	for i, edge := range e.Edges {
		a, b := edge.Ends()
		if q.web.Degree(a) > q.web.Degree(b) {
			a, b = b, a
		}
		q.pairs[i] = attacks.Pair{Head: a, Tail: b}
	}
	return q, nil
}

// Blind gives each edge a silo, a kind and a direction, with no side knowledge.
// It goes by the graph's shape, unless there are rows that say more.
func Blind(ctx context.Context, e *Evidence) (*Finding, error) {
	q, err := open(ctx, e)
	if err != nil {
		return nil, err
	}
	silos := len(e.Plan.Silos)
	f := &Finding{inquiry: q, Attributed: silos == 1 || e.Plain != nil || e.Names != nil || len(e.Uploads) > 1}
	holders, err := q.weighHolders()
	if err != nil {
		return nil, err
	}
	for silo := range silos {
		if silo > 0 && !f.Attributed {
			f.Triples = append(f.Triples, f.Triples[0])
			continue
		}
		var guesses []attacks.Guess
		for i, p := range q.pairs {
			if chances := holders.Row(i); greatest(chances) == silo || e.Plain != nil && chances[silo] > 0 {
				guesses = append(guesses, attacks.Guess{Pair: p})
			}
		}
		f.Triples = append(f.Triples, guesses)
	}
	if f.readShape(); len(e.Uploads) == 0 {
		return f, ctx.Err()
	}
	return f, f.readRows()
}

// distinct returns the lists of triples that are not another's alias.
func (f *Finding) distinct() [][]attacks.Guess {
	if !f.Attributed {
		return f.Triples[:1]
	}
	return f.Triples
}

// index returns a pair's place among the edges, and whether it has one.
func (e *Evidence) index(p attacks.Pair) (int, bool) {
	return slices.BinarySearch(e.Edges, graph.NewEdge(p.Head, p.Tail))
}

// lists reports whether a pair is on the lists.
func (e *Evidence) lists(p attacks.Pair) bool {
	_, listed := e.index(p)
	return listed
}

// relabelled returns an empty finding about the same evidence.
func (f *Finding) relabelled() *Finding {
	return &Finding{Triples: make([][]attacks.Guess, len(f.Triples)), Attributed: true, inquiry: f.inquiry, fine: f.fine}
}

func (f *Finding) add(silo int, g attacks.Guess) { f.Triples[silo] = append(f.Triples[silo], g) }
