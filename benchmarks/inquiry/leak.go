package inquiry

import (
	"context"
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A Leak is what the server can work out near one topic, knowing nothing beforehand.
type Leak struct {
	// Near holds the topic and its least connected neighbours. A claim counts if one of its ends is here.
	Near []string `json:"near"`
	// Lists is read off the neighbour lists, and Rows is recovered from the rows alone.
	Lists Claims `json:"lists"`
	Rows  Claims `json:"rows"`
	// Pending says that the attack on the rows is still running.
	Pending bool   `json:"pending"`
	Notice  string `json:"notice,omitempty"`
}

// Claims are the links that one attack asserts.
type Claims struct {
	// Applies is false if the server has nothing for this attack to read. A Count of 0 then says nothing.
	Applies bool `json:"applies"`
	Count   int  `json:"count"`
	// Shown are the first of them, the topic's own in front.
	Shown   []Claim `json:"shown"`
	Note    string  `json:"note"`
	Private *Marks  `json:"private,omitempty"`
}

// A Claim is a link that the server believes in.
type Claim struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Silo is the one that the server ascribes it to; empty if it cannot say.
	Silo string `json:"silo"`
	// Kind, from 1, stands for a relation of that silo, whose name the server does not know. The lists give none.
	Kind    int    `json:"kind,omitempty"`
	Private *Truth `json:"private,omitempty"`
}

// Marks hold claims against the silos' triples.
type Marks struct {
	// True counts the claims that are true, and Found the distinct edges among those, out of Edges true ones.
	True  int `json:"true"`
	Found int `json:"found"`
	Edges int `json:"edges"`
}

// A claim is a link by number.
type claim struct {
	attacks.Pair
	silo, kind int
}

// recoverTriples runs the blind attack on each matrix of rows in the server's View.
func recoverTriples(ctx context.Context, view *fed.View) (claims []claim, err error) {
	if view.Plan.Fusion == "secure" {
		return nil, nil
	}
	for silo, name := range view.Plan.Silos {
		upload, err := view.Upload(name)
		if err != nil {
			return nil, err
		}
		evidence, err := attacks.Examine(ctx, upload)
		if err != nil {
			return nil, err
		}
		if view.Plan.Fusion == "mean" {
			silo = anySilo
		}
		for _, guess := range attacks.Recover(evidence) {
			claims = append(claims, claim{guess.Pair, silo, int(guess.Kind) + 1})
		}
		if silo == anySilo {
			break
		}
	}
	return claims, ctx.Err()
}

// near returns the topic and its least connected neighbours. A hub would bury
// the topic's own links under thousands that have little to do with it.
func (in *Inquiry) near(topic int32) []int32 {
	const most, hub = 8, 40
	neighbours := in.answerer.Neighbours
	if neighbours == nil {
		return []int32{topic}
	}
	list := slices.DeleteFunc(slices.Clone(neighbours.Of(topic)), func(e int32) bool { return neighbours.Degree(e) > hub })
	slices.SortStableFunc(list, func(a, b int32) int { return neighbours.Degree(a) - neighbours.Degree(b) })
	return append([]int32{topic}, list[:min(most, len(list))]...)
}

func (in *Inquiry) leak(topic int32, recovered []claim) (*Leak, error) {
	if err := input.Range("topic_id", int(topic), 0, in.view.Entities.Len()-1); err != nil {
		return nil, err
	}
	near, leak := in.near(topic), &Leak{Notice: in.Notice()}
	var listed, guessed []claim
	for i, entity := range near {
		leak.Near = append(leak.Near, in.name(entity))
		fresh := func(other int32) bool { return !slices.Contains(near[:i], other) }
		for _, c := range recovered {
			if c.Head == entity && fresh(c.Tail) || c.Tail == entity && fresh(c.Head) {
				guessed = append(guessed, c)
			}
		}
		if in.answerer.Neighbours == nil {
			continue
		}
		for _, other := range in.answerer.Neighbours.Of(entity) {
			if fresh(other) {
				listed = append(listed, claim{attacks.Pair{Head: entity, Tail: other}, in.holders.of(entity, other), 0})
			}
		}
	}
	plan := in.view.Plan
	leak.Lists, leak.Rows = in.claims(plan.QA.NeedsNeighbours(), listed, near), in.claims(plan.Fusion != "secure", guessed, near)
	leak.Lists.Note, leak.Rows.Note = describeLists(plan), describeRows(plan)
	if plan.DP.Mechanism != "none" {
		leak.Lists.Note += in.seedNote()
	}
	return leak, nil
}

func (in *Inquiry) claims(applies bool, all []claim, near []int32) Claims {
	const shown = 40
	claims := Claims{Applies: applies, Count: len(all), Shown: []Claim{}}
	var found []graph.Edge
	for i, c := range all {
		holder := c.silo
		if c.kind == 0 {
			holder = anySilo // a listed edge is true whoever holds it
		}
		if in.private.linked(holder, c.Head, c.Tail) {
			found = append(found, graph.NewEdge(c.Head, c.Tail))
		}
		if i < shown {
			claims.Shown = append(claims.Shown, Claim{in.name(c.Head), in.name(c.Tail), in.silo(c.silo), c.kind, in.truth(holder, c.Head, c.Tail)})
		}
	}
	if in.private != nil && applies {
		claims.Private = &Marks{len(found), len(graph.Union(found)), in.private.edgesAt(near)}
	}
	return claims
}

func describeLists(plan fed.Plan) string {
	rest := " σ does not touch them. The silos are guesses."
	if plan.ShowsHolders() {
		rest = " σ does not touch them. The server is also told whose each edge is."
	}
	switch {
	case !plan.QA.NeedsNeighbours():
		return "This run sent the server no neighbour lists."
	case plan.DP.Mechanism != "none":
		return fmt.Sprintf("The lists are randomised within ε = %v: true edges may be missing, and others are invented.%s", plan.DP.Epsilon, rest)
	}
	return "The lists are exact: every edge, without its relation." + rest
}

func describeRows(plan fed.Plan) string {
	caveat := " σ blurs the rows, and a stronger attack may find more."
	if plan.PerturbAt == "eval" {
		caveat = " The rows came with no noise, and a stronger attack may find more."
	}
	switch plan.Fusion {
	case "secure":
		return "The server holds no rows, so this attack does not apply. Its sums are equations in them, so that is no proof of safety."
	case "mean":
		return "Guessed from the sum of the silos' rows alone, so relations have numbers." + caveat
	}
	return "Guessed from each silo's rows alone, so relations have numbers." + caveat
}
