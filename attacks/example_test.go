package attacks_test

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/matrix"
)

func Example() {
	rows := matrix.Matrix{Rows: 4, Cols: 3, Data: []float32{
		1, 0, 0,
		0, 1, 0,
		1, 0, 0.1,
		0, 1, 0.5,
	}}
	evidence, err := attacks.Examine(context.Background(), fed.Upload{Silo: "crews", Model: "transe", Rows: rows})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, attack := range attacks.All() {
		if attack.Name == "nearest" {
			fmt.Println(attack.Reconstruct(evidence))
		}
	}
	// Output: [{0 2} {1 3}]
}
