package fed_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// One silo knows who sails on a ship, and another where it is moored. Only
// together do they put a sailor's port among the candidates.
func ExampleSimulate() {
	dir, err := os.MkdirTemp("", "fed")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is temporary.

	silos := []*fed.Silo{
		{Name: "crews", Secret: dp.NewSecret(), Facts: []graph.Fact{{Head: "Ada", Relation: "sails on", Tail: "Petrel"}}},
		{Name: "ports", Secret: dp.NewSecret(), Facts: []graph.Fact{{Head: "Petrel", Relation: "moored at", Tail: "Saltby"}}},
	}
	questions := []qa.Question{{Text: "Where is Ada's ship?", Topic: "Ada", Answers: []string{"Saltby"}}}
	server := fed.Server{
		Plan:  fed.Plan{Settings: fed.DefaultSettings(), Silos: []string{"crews", "ports"}},
		Train: questions, Dev: questions, Test: questions,
		Secret: dp.NewSecret(), Dir: filepath.Join(dir, "server"),
	}
	server.Plan.Encoder, server.Plan.KGE.Dim = "ngram", 16

	var outcome *fed.Outcome
	dirs := []string{filepath.Join(dir, "crews"), filepath.Join(dir, "ports")}
	_, err = fed.Simulate(context.Background(), silos, dirs, func(ctx context.Context, venue fed.Venue) (err error) {
		outcome, err = server.Run(ctx, venue)
		return err
	})
	if err != nil {
		panic(err)
	}
	fmt.Println("coverage:", qa.Summarize(outcome.TestRanks).Coverage)
	fmt.Println("has an ε:", server.Plan.Privacy().Epsilon != nil)
	// Output:
	// coverage: 1
	// has an ε: false
}
