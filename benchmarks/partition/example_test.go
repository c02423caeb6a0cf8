package partition_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func ExampleSplit() {
	silos, err := partition.Split([]graph.Fact{
		{Head: "Gull", Relation: "carries", Tail: "salt"},
		{Head: "Gull", Relation: "owned_by", Tail: "Dorn"},
		{Head: "Tern", Relation: "carries", Tail: "tar"},
	}, "2")
	fmt.Println(silos, err)
	// Output: [{silo-1 [{Gull carries salt} {Tern carries tar}]} {silo-2 [{Gull owned_by Dorn}]}] <nil>
}
