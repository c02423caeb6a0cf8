package encoder_test

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/qa/encoder"
)

func Example() {
	ctx := context.Background()
	e, err := encoder.Open(ctx, "ngram", encoder.Options{}) // Or "distilbert".
	if err != nil {
		fmt.Println(err)
		return
	}
	texts := []string{"who built " + e.Placeholder(), "who sailed the ships of " + e.Placeholder()}
	vectors, err := e.Encode(ctx, texts, encoder.Tokens, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	for i, m := range vectors {
		fmt.Printf("%s: %d × %d\n", texts[i], m.Rows, m.Cols)
	}
	// Output:
	// who built [MASK]: 4 × 384
	// who sailed the ships of [MASK]: 7 × 384
}
