package world_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/benchmarks/world"
)

func ExampleGenerate() {
	w, err := world.Generate(world.Default())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(len(w.Facts), "triples;", len(w.Train), "questions to train on")
	fmt.Println(w.Test[1].Text, w.Test[1].Answers)
	// Output:
	// 13988 triples; 3200 questions to train on
	// can you tell me the ports inhabited by the skippers of Quubran? [Port Quedath Port Thisul]
}
