// Command parts times fedpriv's trainer or an encoder alone, at the jobs that
// kge_speed.py and encoder_speed.py in benchmarks/peers give to the peers. It
// prints a line of JSON for each pass. Command timing runs it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa/encoder"
)

const (
	// A triple within its margins costs no update, so later epochs are cheaper.
	// Few keep this close to the first epochs, which are all that the peers run.
	epochs = 5
	passes = 2
)

func main() {
	app := &cli.App{Name: "parts", Usage: "time the trainer or an encoder", Commands: []*cli.Command{
		{Name: "train", ArgsUsage: "GRAPH", Action: train, Flags: []cli.Flag{
			&cli.StringFlag{Name: "model", Required: true},
			&cli.IntFlag{Name: "dim", Required: true},
			&cli.IntFlag{Name: "negatives", Required: true},
		}},
		{Name: "encode", ArgsUsage: "QUESTIONS", Action: encode, Flags: []cli.Flag{
			&cli.StringFlag{Name: "encoder", Required: true},
			&cli.StringFlag{Name: "precision", Required: true},
			&cli.UintFlag{Name: "count", Required: true},
		}},
	}}
	if err := app.RunContext(context.Background(), os.Args); err != nil {
		fmt.Fprintln(os.Stderr, "parts:", err)
		os.Exit(1)
	}
}

func train(c *cli.Context) error {
	facts, err := dataset.ReadGraph(c.Args().First())
	if err != nil {
		return err
	}
	g, err := graph.New(graph.Entities(facts), facts)
	if err != nil {
		return err
	}
	config := kge.DefaultConfig()
	config.Model, config.Dim, config.Negatives, config.Epochs = c.String("model"), c.Int("dim"), c.Int("negatives"), epochs
	config.RelationMargin = 0 // the peers draw wrong tails only
	return printRates(epochs*len(g.Triples), func() error {
		_, err := kge.Train(c.Context, g, config, rand.New(rand.NewPCG(1, 2)), nil)
		return err
	})
}

func encode(c *cli.Context) error {
	questions, err := dataset.ReadQuestions(c.Args().First())
	if err != nil {
		return err
	}
	var texts []string
	for _, q := range questions {
		if uint(len(texts)) < c.Uint("count") && !slices.Contains(texts, q.Text) {
			texts = append(texts, q.Text)
		}
	}
	model, err := encoder.Open(c.Context, c.String("encoder"), encoder.Options{Precision: c.String("precision")})
	if err != nil {
		return err
	}
	return printRates(len(texts), func() error {
		_, err := model.Encode(c.Context, texts, encoder.First, nil)
		return err
	})
}

func printRates(items int, pass func() error) error {
	for range passes {
		start := time.Now()
		if err := pass(); err != nil {
			return err
		}
		rate := float64(items) / time.Since(start).Seconds()
		if err := json.NewEncoder(os.Stdout).Encode(map[string]float64{"per_second": rate}); err != nil {
			return err
		}
	}
	return nil
}
