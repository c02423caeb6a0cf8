package dp_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/dp"
)

func ExampleCalibrate() {
	const delta, sampleRate, steps = 1e-5, 0.04, 500
	noise, err := dp.Calibrate(dp.PLD, 3, delta, sampleRate, steps)
	if err != nil {
		fmt.Println(err)
		return
	}
	training := dp.Gaussian{NoiseMultiplier: noise, SampleRate: sampleRate, Steps: steps}
	total, err := dp.PLD.Epsilon(delta, training, dp.Pure{Epsilon: 1})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("noise %.2f; with a pure release too, ε = %.2f\n", noise, total)
	// Output: noise 1.48; with a pure release too, ε = 3.94
}
