package world

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/kge/graph"
)

const readme = `SYNTHETIC DATA. Every name, triple and question here is made up, and figures
measured on them are not results on any real data set.

Made by:
  fedpriv data generate --entities %d --relations %d --questions %d --hops %d --seed %d --out DIR

To train on it, from this folder:
  fedpriv train --graph graph.tsv --partition partition.yaml --entities entities.tsv \
    --train train.jsonl --dev dev.jsonl --test test.jsonl --hops %[4]d
`

// Write puts graph.tsv, entities.tsv, partition.yaml, train.jsonl, dev.jsonl,
// test.jsonl and README.txt into an existing folder. It overwrites nothing.
func (w *World) Write(dir string) error {
	type file struct {
		name  string
		write func(io.Writer) error
	}
	files := []file{
		{"README.txt", w.writeReadme},
		{"graph.tsv", func(out io.Writer) error { return dataset.WriteGraph(out, w.Facts) }},
		{"entities.tsv", func(out io.Writer) error { return dataset.WriteEntities(out, w.Entities) }},
		{"partition.yaml", w.writePartition},
	}
	for _, part := range w.parts() {
		files = append(files, file{part.file, func(out io.Writer) error { return dataset.WriteQuestions(out, part.questions) }})
	}
	for _, file := range files {
		out, err := os.OpenFile(filepath.Join(dir, file.name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		if err := errors.Join(file.write(out), out.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) writeReadme(out io.Writer) error {
	c := w.config
	_, err := fmt.Fprintf(out, readme, c.Entities, c.Relations, c.Questions, c.Hops, c.Seed)
	return err
}

func (w *World) writePartition(out io.Writer) error {
	for _, silo := range w.Silos {
		relations := graph.Relations(silo.Facts).Names()
		if _, err := fmt.Fprintf(out, "%s:\n  - %s\n", silo.Name, strings.Join(relations, "\n  - ")); err != nil {
			return err
		}
	}
	return nil
}
