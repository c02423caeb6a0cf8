package score_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
)

// An attack of one's own is scored as the built-in ones are.
func Example() {
	signs := attacks.Attack{
		Name:      "signs",
		Knowledge: attacks.None,
		Membership: func(e *attacks.Evidence, _ []graph.Triple) func(attacks.Pair) float32 {
			return func(p attacks.Pair) (agreeing float32) {
				for i, value := range e.Rows.Row(int(p.Head)) {
					if value*e.Rows.Row(int(p.Tail))[i] > 0 {
						agreeing++
					}
				}
				return agreeing
			}
		},
	}

	var facts []graph.Fact
	for i := range 400 {
		facts = append(facts, graph.Fact{Head: fmt.Sprint("ship ", i), Relation: "captained_by", Tail: fmt.Sprint("captain ", i/2)})
	}
	ctx := context.Background()
	truth := must(graph.New(graph.Entities(facts), facts))
	trained := must(kge.Train(ctx, truth, kge.DefaultConfig(), rand.New(rand.NewPCG(1, 2)), nil))

	for _, r := range must(score.Embeddings(ctx, score.Case{
		Upload:  fed.Upload{Silo: "crews", Model: "transe", Rows: trained.Entities},
		Truth:   truth,
		Attacks: []attacks.Attack{signs},
	})) {
		fmt.Printf("%s, control %t: AUC %.1f\n", r.Attack, r.Control, *r.AUC)
	}
	// Output:
	// signs, control false: AUC 1.0
	// signs, control true: AUC 0.5
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
