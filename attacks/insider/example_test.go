package insider_test

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/attacks/insider"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// A silo links entities 0 and 1 to 2. Two-hop questions about both have 3 pushed
// up, so another silo most likely links 2 to it.
func ExampleRun() {
	e := insider.Evidence{Own: []graph.Triple{{Head: 0, Tail: 2}, {Head: 1, Tail: 2}}}
	e.Entities, e.Plan.Settings = 5, fed.DefaultSettings()
	e.Plan.Fusion, e.Plan.QA.Candidates = "secure", "all"
	e.Rounds = []fed.Round{{Topics: []int32{0, 1}, Pushes: []qa.Push{{Up: 3, Down: 4, Dot: 1}, {Up: 3, Down: 4, Dot: 1}}}}
	findings, err := insider.Run(context.Background(), e)
	if err != nil {
		panic(err)
	}
	fmt.Println(findings[0].Attack, findings[0].Pairs[0])
	// Output: answers {2 3}
}
