package union_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
	"github.com/fedpriv/fedpriv/crypto/union"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func ExampleMasked() {
	roster := securesum.Roster{Run: "example", Silos: []string{"cast", "crew"}}
	_, credentials, _ := certs.Trial("server", roster.Silos)
	castKeys, _ := securesum.NewSession(roster, credentials[0])
	crewKeys, _ := securesum.NewSession(roster, credentials[1])
	_ = securesum.Agree(roster, rounds.Local(castKeys, crewKeys))

	p := union.Params{Entities: 5, Silos: 2, Capacity: 10}
	cast, _ := union.Masked{}.Silo(p, castKeys, []graph.Edge{graph.NewEdge(0, 1), graph.NewEdge(2, 4)})
	crew, _ := union.Masked{}.Silo(p, crewKeys, []graph.Edge{graph.NewEdge(0, 1), graph.NewEdge(1, 3)})
	edges, _ := union.Masked{}.Unite(p, rounds.Local(cast, crew))
	for _, edge := range edges {
		fmt.Println(edge.Ends())
	}
	// Output:
	// 0 1
	// 1 3
	// 2 4
}
