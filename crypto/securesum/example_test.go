package securesum_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
)

func Example() {
	roster := securesum.Roster{Run: "example", Silos: []string{"cast", "crew"}}
	_, credentials, _ := certs.Trial("server", roster.Silos)
	cast, _ := securesum.NewSession(roster, credentials[0])
	crew, _ := securesum.NewSession(roster, credentials[1])
	fmt.Println(securesum.Agree(roster, rounds.Local(cast, crew)))

	first, _ := cast.Contribute("rows", []float32{0.5, -1}, securesum.Unit)
	second, _ := crew.Contribute("rows", []float32{0.25, -1}, securesum.Unit)
	sum := make([]float32, 2)
	fmt.Println(securesum.Sum(sum, [][]byte{first, second}, securesum.Unit), sum)

	_, err := cast.Contribute("rows", []float32{0, 0}, securesum.Unit)
	fmt.Println(err)
	// Output:
	// <nil>
	// <nil> [0.75 -2]
	// label "rows" was already used to mask in this session
}
