package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/attacks/score"
)

// A strictest is the value of a limit's flag. If the flag is repeated, every limit must hold.
type strictest float64

func (s *strictest) Set(text string) error {
	limit, err := strconv.ParseFloat(text, 64)
	*s = min(*s, strictest(limit))
	return err
}

func (s *strictest) String() string { return fmt.Sprint(float64(*s)) }

// limitFlags say how much leakage is acceptable.
func limitFlags() []cli.Flag {
	flag := func(name, usage string) cli.Flag {
		return &cli.GenericFlag{Name: name, Value: new(strictest(math.Inf(1))), Usage: usage, Category: "LIMITS", DefaultText: "no limit"}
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
		return (*float64)(c.Generic(name).(*strictest))
	}
	l := score.Limits{AUC: given("max-auc"), TPR: given("max-tpr"), EdgesExposed: given("max-edges-exposed"), Epsilon: given("max-epsilon")}
	return l, l.Validate()
}
