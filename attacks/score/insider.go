package score

import (
	"context"

	"github.com/fedpriv/fedpriv/fed"
)

// InsiderTargets returns the targets that a silo's View has under a plan.
func InsiderTargets(plan fed.Plan) []string {
	switch {
	case plan.Fusion == "secure":
		return []string{TargetScores}
	case plan.ReturnsRows():
		return []string{TargetEmbeddings}
	}
	return nil
}

// Inside measures what the silo whose View this is can tell of each other silo's triples.
func Inside(_ context.Context, own *fed.View, _ []Silo) ([]Result, error) {
	_, err := own.Returned()
	return nil, err
}
