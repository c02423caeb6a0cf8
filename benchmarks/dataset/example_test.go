package dataset_test

import (
	"fmt"
	"os"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/qa"
)

func Example() {
	q, err := dataset.ParseQuestion("who owns [Red Gull]")
	if err == nil {
		q.Answers = []string{"House Dorn"}
		err = dataset.WriteQuestions(os.Stdout, []qa.Question{q})
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output: {"question":"who owns Red Gull","mention":[9,17],"topic":"Red Gull","answers":["House Dorn"]}
}
