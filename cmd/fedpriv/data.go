package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/benchmarks/world"
	"github.com/fedpriv/fedpriv/internal/report"
)

func dataCommand() *cli.Command {
	return &cli.Command{
		Name:        "data",
		Usage:       "generate, split and describe data sets",
		Subcommands: []*cli.Command{generateCommand(), splitCommand(), statsCommand()},
	}
}

func generateCommand() *cli.Command {
	config := world.Default()
	count := func(name, usage string, into *int) cli.Flag {
		return &cli.IntFlag{Name: name, Usage: usage, Value: *into, Destination: into, Base: 10}
	}
	return &cli.Command{
		Name:        "generate",
		Usage:       "make up a graph, its partition and questions about it",
		Description: "Example: fedpriv data generate --entities 50000 --seed 7 --out world",
		Flags: []cli.Flag{
			count("entities", "entities in the graph", &config.Entities),
			count("relations", "relations in the graph", &config.Relations),
			count("questions", "questions, over train, dev and test", &config.Questions),
			count("hops", "steps from a topic to its answers: 1, 2 or 3", &config.Hops),
			&cli.Uint64Flag{Name: "seed", Usage: "picks the world", Value: config.Seed, Destination: &config.Seed, Base: 10},
			outFlag(), jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			out := outFolder(c)
			made, err := study.Generate(config, out)
			if err != nil {
				return err
			}
			questions := len(made.Train) + len(made.Dev) + len(made.Test)
			summary := map[string]any{"out": out, "synthetic": true, "entities": len(made.Entities), "triples": len(made.Facts), "questions": questions}
			return show(c, summary, func(w io.Writer) error {
				say(w, "Wrote a synthetic world of %d entities, %d triples and %d questions.", len(made.Entities), len(made.Facts), questions)
				say(w, "Train on it with: fedpriv train --config %s", filepath.Join(out, "config.yaml"))
				return nil
			})
		},
	}
}

func splitCommand() *cli.Command {
	flags := newSettingFlags(func(_ string, isData bool) bool { return isData })
	return &cli.Command{
		Name:        "split",
		Usage:       "write a file for each silo, the vocabulary, and the train, dev and test questions",
		Description: "Example: fedpriv data split --graph fb13.tsv --partition pathquestion-3 --train PQ-2H.txt --out pq",
		Flags:       append(flags.flags, outFlag(), jsonFlag()),
		Action: func(c *cli.Context) error {
			_, corpus, err := flags.corpus(c)
			if err != nil {
				return err
			}
			out := outFolder(c)
			if err := corpus.Split(out); err != nil {
				return err
			}
			summary := map[string]any{"out": out, "silos": len(corpus.Silos), "train": len(corpus.Train), "dev": len(corpus.Dev), "test": len(corpus.Test)}
			return show(c, summary, func(w io.Writer) error {
				say(w, "Wrote %d silos and %d/%d/%d train/dev/test questions to %s, with a config.yaml that names them.",
					len(corpus.Silos), len(corpus.Train), len(corpus.Dev), len(corpus.Test), out)
				say(w, "relations.yaml, and entities.tsv unless you gave it with types, were read off the triples.")
				say(w, "They show which entities take part in which relation. A figure under --dp must say that they were assumed public.")
				return nil
			})
		},
	}
}

func statsCommand() *cli.Command {
	flags := newSettingFlags(func(name string, isData bool) bool {
		return isData || slices.Contains([]string{"hops", "cap1", "cap2", "cap3"}, name)
	})
	return &cli.Command{
		Name:        "stats",
		Usage:       "count what each silo holds, and the share of answers that it reaches alone",
		Description: "Example: fedpriv data stats --graph kb.txt --partition metaqa-3 --train qa_train.txt",
		Flags:       append(flags.flags, jsonFlag()),
		Action: func(c *cli.Context) error {
			settings, corpus, err := flags.corpus(c)
			if err != nil {
				return err
			}
			stats, err := corpus.Stats(settings.Pipeline.QA.Caps())
			if err != nil {
				return err
			}
			return show(c, stats, func(w io.Writer) error {
				rows := [][]string{{"silo", "relations", "entities", "triples", "answers reached", "questions reached"}}
				for _, s := range append(stats.Silos, stats.Whole) {
					rows = append(rows, []string{
						s.Silo, fmt.Sprint(len(s.Relations)), fmt.Sprint(s.Entities), fmt.Sprint(s.Triples), figure(s.AnswersReached), figure(s.QuestionsReached),
					})
				}
				return report.Table(w, rows)
			})
		},
	}
}

func (s *settingFlags) corpus(c *cli.Context) (study.Settings, *study.Corpus, error) {
	settings, err := s.settings(c)
	if err == nil {
		err = settings.Validate()
	}
	if err != nil {
		return settings, nil, err
	}
	corpus, err := settings.Data.Load()
	return settings, corpus, err
}
