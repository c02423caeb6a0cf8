package spot_test

import (
	"fmt"

	"github.com/fedpriv/fedpriv/attacks/spot"
)

func Example() {
	sightings := []spot.Sighting{{Fit: 0.1}, {Listed: true, Fit: 0.4}, {Fit: -0.6}}
	fmt.Println(spot.ByLists(sightings))
	fmt.Println(spot.ByRows(sightings))
	// Output:
	// [{1 true} {0 false} {2 false}]
	// [{2 false} {1 true} {0 true}]
}
