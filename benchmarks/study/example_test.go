package study_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/benchmarks/world"
)

func ExampleLab_Train() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // Only a temporary folder.
	if _, err := study.Generate(world.Config{Entities: 300, Relations: 12, Questions: 200, Hops: 2, Seed: 1}, dir); err != nil {
		fmt.Println(err)
	}

	settings := study.DefaultSettings()
	settings.Data.Graph, settings.Data.Partition = filepath.Join(dir, "graph.tsv"), "3"
	settings.Data.Train = filepath.Join(dir, "train.jsonl")
	settings.Pipeline.Encoder, settings.Pipeline.KGE.Dim, settings.Pipeline.Sigma.All = "ngram", 16, 0.1

	result, err := study.Lab{}.Train(context.Background(), settings, filepath.Join(dir, "run"))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("guarantee:", result.Privacy.Epsilon, "edges exposed:", *result.Candidates.Exposed)
	// Output: guarantee: <nil> edges exposed: 1
}
