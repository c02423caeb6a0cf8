package canary_test

import (
	"context"
	"fmt"

	"github.com/fedpriv/fedpriv/benchmarks/canary"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func ExampleAudit() {
	silo := &fed.Silo{
		Name:  "clinic",
		Facts: []graph.Fact{{Head: "Ada", Relation: "treated_by", Tail: "Ben"}},
		Declared: fed.Declaration{
			Entities:  []graph.Entity{{Name: "Ada"}, {Name: "Ben"}},
			Relations: map[string]fed.Signature{"treated_by": {Silo: "clinic"}},
		},
	}
	plan := fed.Plan{Settings: fed.DefaultSettings(), Silos: []string{silo.Name}, Declared: true}
	plan.DP.Mechanism, plan.DP.Epsilon, plan.KGE.Dim, plan.KGE.Epochs = "rr", 4, 16, 5

	bound, err := canary.Audit(context.Background(), plan, silo.Declared.Vocabulary(), []*fed.Silo{silo}, dp.SecretFromSeed(1))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("ε is at least %d, by the %s; claim refuted: %v\n", int(bound.Epsilon), bound.Evidence, bound.Refutes())
	// Output: ε is at least 3, by the lists; claim refuted: false
}
