// Package world makes up a knowledge graph and questions about it: a seafaring
// world of mariners, ships, ports, guilds and cargoes, of any size.
//
// Start with [Generate] and [Default]. Nothing in a world is real, so figures
// measured on one must be labelled synthetic.
package world

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// A Config determines a world, byte for byte.
type Config struct {
	Entities, Relations, Questions, Hops int
	Seed                                 uint64
}

// Default returns a world small enough to train on in seconds.
func Default() Config {
	return Config{Entities: 4000, Relations: len(themed), Questions: 4000, Hops: 2, Seed: 1}
}

// Validate reports the first setting that is out of range.
func (c Config) Validate() error {
	return cmp.Or(
		input.Range("entities", c.Entities, 50, 10_000_000),
		input.Range("relations", c.Relations, len(siloNames), min(c.Entities, 100_000)),
		input.Range("questions", c.Questions, 10, 1_000_000),
		input.Range("hops", c.Hops, 1, 3),
	)
}

// A World is a graph, its three silos, and questions split 8:1:1 by fact.
type World struct {
	Facts            []graph.Fact
	Entities         []graph.Entity
	Silos            []partition.Silo
	Train, Dev, Test []qa.Question

	config Config
}

// Generate makes the world that the config describes. The graph does not depend
// on the number of questions or hops.
func Generate(c Config) (*World, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	net := newNetwork(rng, c.Entities, newRelations(rng, c.Relations))
	questions, err := ask(rng, net, c.Questions, c.Hops)
	if err != nil {
		return nil, err
	}
	w := &World{Entities: net.entities, config: c}
	for silo, name := range siloNames {
		w.Silos = append(w.Silos, partition.Silo{Name: name, Facts: net.facts(silo)})
	}
	w.Facts = slices.Concat(w.Silos[0].Facts, w.Silos[1].Facts, w.Silos[2].Facts)
	var held []qa.Question
	w.Train, held = dataset.Carve(questions, 0.2, c.Seed)
	w.Dev, w.Test = dataset.Carve(held, 0.5, c.Seed)
	for _, part := range w.parts() {
		if len(part.questions) == 0 {
			return nil, input.Errorf("questions is %d, which leaves none for %s; raise it", c.Questions, part.file)
		}
		for i := range part.questions {
			part.questions[i].Source = fmt.Sprintf("%s:%d", part.file, i+1)
		}
	}
	return w, nil
}

type part struct {
	file      string
	questions []qa.Question
}

func (w *World) parts() []part {
	return []part{{"train.jsonl", w.Train}, {"dev.jsonl", w.Dev}, {"test.jsonl", w.Test}}
}

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }
