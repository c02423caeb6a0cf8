package lists_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fedpriv/fedpriv/attacks/lists"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// A masked union hides who holds an edge, and the silos' entity lists give it away.
func ExampleAttribute() {
	const film, director, actor = 0, 1, 2
	e := &lists.Evidence{
		Plan:     fed.Plan{Settings: fed.DefaultSettings(), Silos: []string{"cast", "creators"}},
		Entities: 3,
		Edges:    []graph.Edge{graph.NewEdge(film, director), graph.NewEdge(film, actor)},
		Names:    [][]int32{{film, actor}, {film, director}},
	}
	holders, err := lists.Attribute(context.Background(), e)
	if err != nil {
		log.Fatal(err)
	}
	for _, silo := range holders {
		fmt.Println(e.Plan.Silos[silo])
	}
	// Output:
	// creators
	// cast
}
