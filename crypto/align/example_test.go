package align_test

import (
	"crypto/rand"
	"fmt"

	"github.com/fedpriv/fedpriv/crypto/align"
	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/crypto/securesum"
)

func Example() {
	roster := securesum.Roster{Run: "example", Silos: []string{"clinic", "pharmacy"}}
	_, credentials, err := certs.Trial("localhost", roster.Silos)
	check(err)

	var sessions [2]*securesum.Session
	var silos [2]*align.Silo
	for i, names := range [][]string{{"Ada", "Bo"}, {"Bo", "Cy"}} {
		var share [32]byte
		rand.Read(share[:])
		sessions[i], err = securesum.NewSession(roster, credentials[i])
		check(err)
		silos[i], err = align.NewSilo(sessions[i], share, names, align.Limits{Lookups: 10, Resolves: 10, PeerNames: 10})
		check(err)
	}
	check(securesum.Agree(roster, rounds.Local(sessions[0], sessions[1])))

	p, exchange := align.Params{Silos: 2}, rounds.Local(silos[0], silos[1])
	check(align.Align(p, exchange))
	fmt.Println("Bo has one pseudonym:", silos[0].Pseudonyms()[1] == silos[1].Pseudonyms()[0])

	pseudonyms, err := align.Lookup(p, exchange, []string{"Cy", "Di"})
	check(err)
	names, err := align.Resolve(p, exchange, pseudonyms)
	check(err)
	fmt.Printf("%q\n", names)
	// Output:
	// Bo has one pseudonym: true
	// ["Cy" ""]
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
