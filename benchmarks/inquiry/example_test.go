package inquiry_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/benchmarks/world"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // Only a temporary folder.
	made, _ := study.Generate(world.Config{Entities: 300, Relations: 12, Questions: 200, Hops: 2, Seed: 1}, dir)
	choices, _ := study.ReadConfig(filepath.Join(dir, "config.yaml"))
	settings, _ := study.Choices{"encoder": {"ngram"}, "dim": {"16"}, "qa-epochs": {"2"}}.Over(choices).One()
	result, _ := study.Lab{}.Train(ctx, settings, filepath.Join(dir, "run"))

	in, err := inquiry.Open(ctx, result.Run, inquiry.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer in.Close() //nolint:errcheck // This run has no silos to send home.
	question, _ := in.Parse(made.Test[0].Text)
	trace, _ := in.Ask(ctx, question, 3)
	fmt.Println(len(trace.Answers), "answers; gold from the", trace.Gold.Set, "set; private:", trace.Notice != "")
	// Output: 3 answers; gold from the test set; private: false
}
