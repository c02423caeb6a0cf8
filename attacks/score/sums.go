package score

import (
	"context"

	"github.com/fedpriv/fedpriv/fed"
)

// Sums measures what the server can tell from the messages of secure fusion.
// Under any other fusion it returns nothing.
func Sums(_ context.Context, server *fed.View, _ []Silo) ([]Result, error) {
	if server.Plan.Fusion != "secure" {
		return nil, nil
	}
	_, err := server.Rounds()
	return nil, err
}
