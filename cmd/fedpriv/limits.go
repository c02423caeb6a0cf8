package main

import (
	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/attacks/score"
)

// limitFlags say how much leakage is acceptable.
func limitFlags() []cli.Flag {
	flag := func(name, usage string) cli.Flag {
		return &cli.Float64Flag{Name: name, Usage: usage, Category: "LIMITS", DefaultText: "no limit"}
	}
	return []cli.Flag{
		flag("max-auc", "highest acceptable `AUC` of a membership attack, from 0.5 (chance) to 1"),
		flag("max-tpr", "highest acceptable true positive `RATE` of a membership attack, at 0.1% false positives"),
		flag("max-edges-exposed", "highest acceptable `SHARE` of a silo's edges that an attack names, from 0 to 1"),
		flag("max-epsilon", "highest acceptable `EPSILON`; a run with no guarantee exceeds any"),
	}
}

// limits returns what limitFlags were given.
func limits(c *cli.Context) (score.Limits, error) {
	given := func(name string) *float64 {
		if !c.IsSet(name) {
			return nil
		}
		return new(c.Float64(name))
	}
	l := score.Limits{AUC: given("max-auc"), TPR: given("max-tpr"), EdgesExposed: given("max-edges-exposed"), Epsilon: given("max-epsilon")}
	return l, l.Validate()
}
