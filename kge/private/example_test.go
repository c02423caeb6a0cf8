package private_test

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/kge/private"
)

var (
	schema = private.Schema{
		Entities:  graph.NewVocabulary([]string{"Ada", "Bo", "Lima", "Oslo"}),
		Relations: []private.Relation{{Name: "lives_in", Heads: []int32{0, 1}, Tails: []int32{2, 3}}},
	}
	facts = []graph.Fact{{Head: "Ada", Relation: "lives_in", Tail: "Oslo"}}
)

func ExampleRandomize() {
	const epsilon, inventLimit = 2, 1000
	_, rates, err := private.Randomize(schema, facts, epsilon, inventLimit, dp.NewSecret())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("of %d possible triples, a true one is reported at %.2f and a false one at %.2f\n",
		rates[0].Universe, rates[0].Keep, rates[0].Invent)
	// Output: of 4 possible triples, a true one is reported at 0.88 and a false one at 0.12
}

func ExampleTrain() {
	const epsilon, delta = 8, 1e-6
	config := private.DefaultConfig()
	noise, err := dp.Calibrate(dp.PLD, epsilon, delta, config.SampleRate, config.Steps)
	if err != nil {
		fmt.Println(err)
		return
	}
	rows, err := private.Train(context.Background(), schema, facts, nil, kge.DefaultConfig(), config, noise, dp.NewSecret(), nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%d rows at noise multiplier %.2f\n", rows.Rows, noise)
	// Output: 4 rows at noise multiplier 1.85
}
