package dp_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/dp"
)

func Example() {
	secret := dp.SecretFromSeed(1) // dp.NewSecret() outside a simulation

	counts := []float32{120, 45, 300}
	if err := dp.AddGaussian(counts, 4, secret.Derive("counts", "2025")); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%.1f under %v\n", counts, secret)
	// Output: [123.4 45.4 299.3] under [secret]
}
