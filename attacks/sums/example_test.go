package sums_test

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/sums"
	"github.com/fedpriv/fedpriv/fed"
)

// A silo links entities 0 and 1 to 2. Both have 3 among their two-hop candidates,
// so another silo most likely links 2 to it.
func ExampleWalks() {
	e := sums.Evidence{Plan: fed.Plan{Settings: fed.DefaultSettings()}, Entities: 4}
	e.Rounds = []fed.Round{{Topics: []int32{0, 1}, Candidates: [][]int32{{0, 1, 2, 3}, {0, 1, 2, 3}}}}
	found := sums.Walks(context.Background(), e, []attacks.Pair{{Head: 0, Tail: 2}, {Head: 1, Tail: 2}})
	fmt.Println(found.Pairs[:found.Likely])
	// Output: [{0 2} {1 2} {2 3}]
}
