package certs_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/crypto/certs"
)

func Example() {
	_, silos, _ := certs.Trial("hub.example", []string{"cast", "crew"})
	cast, crew := silos[0], silos[1]

	signature, _ := cast.Sign("greeting", []byte("hello"))
	fmt.Println(cast.Identity())
	fmt.Println(crew.Verify("cast", "greeting", []byte("hello"), signature))
	fmt.Println(crew.Verify("cast", "greeting", []byte("goodbye"), signature))
	// Output:
	// silo "cast"
	// <nil>
	// silo "cast" did not sign this message
}
